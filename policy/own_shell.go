package policy

// OwnShell stands, first in an argv, for the shell that the agent hands each command line to. Rules
// treat that one differently from a shell that the line itself starts.
const OwnShell = "/<agent>/sh"
