BIN := node_modules/.bin
POLICY := node dist/bin/policy.cjs

.PHONY: bench build demo lint format test e2e conformance tables clean

build: node_modules/.package-lock.json
	@node scripts/build.js

node_modules/.package-lock.json: package-lock.json
	npm install --no-save --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

DEMO := -p examples/builds/policies --context examples/builds/context --as dana

# One of the manifests is meant to be denied, which is exit code 1.
demo: build
	$(POLICY) mutate $(DEMO) --diff examples/builds/manifests/image-build.yaml
	$(POLICY) test $(DEMO) examples/builds/manifests; test $$? -eq 1

lint: node_modules/.package-lock.json
	$(BIN)/tsc --noEmit --emitDeclarationOnly false
	$(BIN)/eslint --cache --cache-location .cache/eslint .
	$(BIN)/prettier --cache --cache-location .cache/prettier --log-level warn --check .

format: node_modules/.package-lock.json
	$(BIN)/prettier --log-level warn --write .

test: build lint
	$(BIN)/ava

e2e: build
	@node test/e2e/support/programs.js
	$(BIN)/ava --config ava.e2e.config.js

# Give the paths of any of the checkouts, as in `make conformance GATEKEEPER_LIBRARY=../gatekeeper-library`.
conformance: build
	@node scripts/conformance/run.js GATEKEEPER_LIBRARY="$(GATEKEEPER_LIBRARY)" KYVERNO_POLICIES="$(KYVERNO_POLICIES)" POD_SECURITY_ADMISSION="$(POD_SECURITY_ADMISSION)"

tables: build
	node scripts/generate-kubernetes-tables.js

bench: build
	@node test/e2e/support/programs.js
	@node bench/run.js $(ONLY)

clean:
	rm -rf dist .cache
