# `make demo` optimizes a fresh copy of the English example on a model that runs on this machine.
DEMO_MODEL ?= local:HuggingFaceTB/SmolLM2-1.7B-Instruct

.PHONY: demo

demo: $(VENV)/.local
	rm -rf build/demo
	mkdir -p build/demo
	cp -R examples/support-reply build/demo/
	$(BIN)/autoresearch run build/demo/support-reply --model $(DEMO_MODEL) \
	  --rounds 6 --target-score 0.75 --consecutive 1 --max-output-tokens 100
