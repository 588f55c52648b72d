# bin/bushel runs from here as it is. This checks it on a GPU, and takes options: make bench-gpu ARGS=--help
.PHONY: bench-gpu
bench-gpu:
	@python3 bench/gpu.py $(ARGS)
