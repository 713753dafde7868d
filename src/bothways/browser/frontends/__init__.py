"""How agents and people reach a host: the MCP bridge, the terminal and the control panel."""
