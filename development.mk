# Tests, linters, the demo and the benchmark. Nothing here is needed to build or install.
#
#   make test, make test-all    install what is missing and run every suite; test-all adds the slow cases
#   make test-SUITE [ONLY=x]    one of test/suites/, or only its tests whose name contains x
#   make demo, make lint, make bench [ONLY='section ...']
#   make dist, make deb         package the last commit, into build/
#
# SHARED is the folder of public data sets and right answers; DATA is where they are unpacked.

MAKEFLAGS += --no-print-directory
SHARED ?= ../shared
RUN = SHARED='$(SHARED)' DATA='$(or $(DATA_CACHE),build/data)' PG_CONFIG='$(PG_CONFIG)' ONLY='$(ONLY)'
SUITES = $(basename $(notdir $(wildcard test/suites/*.sh)))

.PHONY: test test-all $(SUITES:%=test-%)

test:
	@scripts/install-packages test
	+@$(RUN) test/run

test-all:
	@scripts/install-packages test bench fuzz valgrind deb jdbc
	+@$(RUN) THOROUGH=1 test/run

test-sanitize test-versions: RUN += THOROUGH=1

$(SUITES:%=test-%): test-%:
	+@$(RUN) test/run $*

CORE_SOURCES = $(filter src/core/%,$(SOURCES))
CORE_TEST_SOURCES = $(sort $(wildcard test/core/*.cpp))
TEST_FLAGS = -Itest
TEST_LIBRARIES = -lgmock -lgtest_main -lgtest $(LIBRARIES)
CLIENT_FLAGS = -I. -Itest -isystem $(includedir)
SANITIZE = -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
# Left alone, clang takes the standard library of the distribution's compiler, which may be older than ours.
GCC := $(CXX)
GCC_LIBRARY = --gcc-install-dir=$(abspath $(dir $(shell $(GCC) -print-libgcc-file-name)))
LINK_CLIENT = $(CXX) $^ -o $@ -L$(libdir) -Wl,-rpath,$(libdir) -lpq -pthread $(OWN_RUNTIME)

build/test/core/%.o: test/core/%.cpp
	$(COMPILE) $(TEST_FLAGS) -O1 -g1

build/test/core.batch.o: build/test/core.batch.cpp
	$(COMPILE) $(TEST_FLAGS) $(BATCH_FLAGS) -O1 -g1

build/core_test: $(call objects_of,$(CORE_TEST_SOURCES) $(CORE_SOURCES))
	$(CXX) $^ -o $@ $(TEST_LIBRARIES)

build/sanitize/%.o: %.cpp
	$(COMPILE) $(TEST_FLAGS) $(SANITIZE)

build/sanitize/%.batch.o: build/%.batch.cpp
	$(COMPILE) $(TEST_FLAGS) $(BATCH_FLAGS) $(SANITIZE)

build/sanitize_test: $(patsubst build/%,build/sanitize/%,$(call objects_of,$(CORE_TEST_SOURCES) $(CORE_SOURCES)))
	$(CXX) $(SANITIZE) $^ -o $@ $(TEST_LIBRARIES)

build/fuzz/%: override CXX = clang++-22 $(GCC_LIBRARY)

build/fuzz/%.o: %.cpp
	$(COMPILE) $(TEST_FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link

build/fuzz/%.batch.o: build/%.batch.cpp
	$(COMPILE) $(TEST_FLAGS) -I. $(SANITIZE) -fsanitize=fuzzer-no-link

FUZZED_SOURCES = $(filter-out src/core/passes/% src/core/stream/%,$(CORE_SOURCES))

build/fuzz/value_fuzzer: $(patsubst build/%,build/fuzz/%,$(call objects_of,$(FUZZED_SOURCES))) build/fuzz/test/fuzz/value_fuzzer.o
	$(CXX) $(SANITIZE) -fsanitize=fuzzer $^ -o $@ $(LIBRARIES)

CLUSTER_PROGRAMS = $(patsubst %.cpp,build/%,$(wildcard test/cluster/*.cpp))

.PHONY: cluster-programs
cluster-programs: $(CLUSTER_PROGRAMS)

build/test/cluster/%.o: test/cluster/%.cpp
	$(COMPILE) $(CLIENT_FLAGS) -O1 -g1

$(CLUSTER_PROGRAMS): %: %.o
	$(LINK_CLIENT)

.PHONY: demo

demo:
	@scripts/install-packages
	@echo 'Building, and starting a throwaway PostgreSQL...'
	+@$(RUN) scripts/with-postgres psql -X -v ON_ERROR_STOP=1 -P pager=off -f examples/demo.sql

.PHONY: bench
BENCH_SOURCES = $(sort $(wildcard bench/*/*.cpp))

bench:
	@scripts/install-packages bench
	+@$(RUN) bench/run $(ONLY)

build/bench/%.o: bench/%.cpp
	$(COMPILE) $(CLIENT_FLAGS) -O1 -g1

build/bench/%.batch.o: build/bench/%.batch.cpp
	$(COMPILE) $(CLIENT_FLAGS) $(BATCH_FLAGS) -O1 -g1

build/benchmark: build/bench/main.o $(call objects_of,$(BENCH_SOURCES) $(filter src/core/baskets/% src/core/runtime/%,$(SOURCES)))
	$(LINK_CLIENT) -llapacke $(LIBRARIES)

.PHONY: dist deb
DIST = $(EXTENSION)-$(EXTVERSION)

dist:
	mkdir -p build && git archive --prefix=$(DIST)/ -o build/$(DIST).zip HEAD

deb:
	@scripts/install-packages deb
	packaging/build-deb $(EXTVERSION) $$($(PG_CONFIG) --version | grep -oE '[0-9]+' | head -n 1)

CPP_FILES = $(shell find src test bench -name '*.[ch]pp')
SHELL_FILES = $(shell grep -rIlE '^.(!.*bash| shellcheck shell)' $(wildcard .ci bench packaging scripts test))
TIDY_TARGETS = $(addprefix tidy/,$(patsubst %/,%,$(sort $(dir $(filter %.cpp,$(CPP_FILES))))))

.PHONY: lint lint-format lint-shell lint-warnings lint-tidy format $(TIDY_TARGETS)

lint:
	@scripts/install-packages lint
	+@$(MAKE) -s -k -O -j$$(nproc) lint-format lint-shell lint-warnings lint-tidy
	@echo 'The linters found nothing.'

format:
	clang-format-22 -i $(CPP_FILES)

lint-format:
	clang-format-22 --dry-run -Werror $(CPP_FILES)

lint-shell:
	shellcheck -x $(SHELL_FILES)

# The real build, made again with -Werror, so that the tests need not compile it once more.
lint-warnings:
	+$(MAKE) -B WERROR=-Werror all build/core_test cluster-programs

lint-tidy: $(TIDY_TARGETS)

$(TIDY_TARGETS): tidy/%: build/server/version
	scripts/tidy $* $(GCC_LIBRARY) $(COMMON_FLAGS) $(CLIENT_FLAGS) \
		$(if $(filter-out src/core/%,$(filter src/%,$*)),$(SERVER_FLAGS))
