"""How fast Casecast is, through each interface. docs/performance.md explains the method."""
