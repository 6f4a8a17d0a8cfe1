"""The worklist, the case page and their JSON API."""
