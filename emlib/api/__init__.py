"""The public model classes: validated, read-only data around a core model, behind one interface."""
