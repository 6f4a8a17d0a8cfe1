"""Records and cases in; predictions, alerts and changed cases out. No socket, file or wall clock."""
