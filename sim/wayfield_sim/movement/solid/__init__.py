"""The solid crowd model: units never overlap, and nobody is pushed."""
