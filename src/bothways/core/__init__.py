"""Tool declaration and the call pipeline. No HTTP, no SQL."""
