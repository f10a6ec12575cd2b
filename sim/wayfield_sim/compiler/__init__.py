"""How annotated Python becomes machine code. docs/architecture.md gives the reasons."""
