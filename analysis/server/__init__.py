"""Shell commands, symptoms in output, and the state of the servers that they concern."""
