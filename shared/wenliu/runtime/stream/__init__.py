"""The log, the stage interface, and the runners that pass batches through the stages."""
