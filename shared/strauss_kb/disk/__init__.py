"""Opening, locking and publishing files safely, whatever they hold."""
