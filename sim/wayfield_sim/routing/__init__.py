"""How to get there. docs/routing.md says which router does what."""
