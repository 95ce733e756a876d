"""What verbs are made of. Nothing here is a verb, or imports one."""
