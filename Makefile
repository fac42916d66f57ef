EXTENSION = pg_itemsets
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)
PG_CONFIG ?= pg_config

SOURCES := $(sort $(shell find src -name '*.cpp'))
# A directory is compiled as one file, which takes half the time from scratch; BATCHED= turns that off. Highway
# includes a file of kernels once for each instruction set, so those stay apart.
BATCHED ?= 1
KERNELS := $(shell grep -l HWY_TARGET_INCLUDE $(SOURCES))
batches_of = $(patsubst %/,build/%.batch.o,$(sort $(dir $(filter-out $(KERNELS),$1))))
objects_of = $(if $(BATCHED),$(call batches_of,$1)) $(patsubst %.cpp,build/%.o,$(if $(BATCHED),$(filter $(KERNELS),$1),$1))
MODULE_big = $(EXTENSION)
OBJS = $(call objects_of,$(filter-out src/capture/%,$(SOURCES)))
CAPTURE = build/$(EXTENSION)_capture$(DLSUFFIX)
SCRIPT = build/$(EXTENSION)--
DATA_built = $(SCRIPT)$(EXTVERSION).sql $(SCRIPT)0.1.0.sql $(SCRIPT)0.1.0--0.2.0.sql
LIBRARIES = -lhwy -lzstd -lxxhash -pthread
# A server need not have the compiler's runtime: it is linked in, and hidden from the server's own.
OWN_RUNTIME = -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL -Wl,--gc-sections
SHLIB_LINK = $(LIBRARIES) $(OWN_RUNTIME) -Wl,--version-script=src/exports.map
EXTRA_CLEAN = build

TEST_OUTPUT ?= build
REGRESS = $(sort $(basename $(notdir $(wildcard sql/regress/*.sql))))
REGRESS_OPTS = --inputdir=build/regress --outputdir=$(TEST_OUTPUT)/regress --load-extension=$(EXTENSION)
REGRESS_PREP = build/regress/sql
ISOLATION = $(sort $(basename $(notdir $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --inputdir=test/isolation --outputdir=$(TEST_OUTPUT)/isolation --load-extension=$(EXTENSION)

# To PGXS, DATA lists files to install; on our command line it is the cache of unpacked data sets.
DATA_CACHE := $(DATA)
override DATA =

# The compiler that built the server, and its flags, need not exist here: keep the caller's.
CXXFLAGS ?= -O2 -g
ifeq ($(origin CXX),default)
CXX := $(if $(shell command -v g++-16),g++-16,g++)
endif
override CXX := $(CXX)
override CXXFLAGS := $(CXXFLAGS)
override CC = $(CXX)
override CFLAGS = $(CXXFLAGS)
override with_llvm = no

PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifdef PGXS
include $(PGXS)
ifneq ($(filter 9.% 10 11 12 13 14,$(MAJORVERSION)),)
$(error pg_itemsets needs PostgreSQL 15 or later, and $(PG_CONFIG) is of $(VERSION): set PG_CONFIG)
endif
else
all install:
	$(error PostgreSQL's server headers were not found: run scripts/install-packages, or set PG_CONFIG)
endif

COMMON_FLAGS = -std=c++23 -Isrc -pthread -fPIC -fvisibility-inlines-hidden -Wall -Wextra
SERVER_FLAGS = -isystem $(includedir_server) -idirafter build/server $(CPPFLAGS) -fno-strict-aliasing -fwrapv \
	-Wno-unused-parameter
BATCH_FLAGS = -I. -Wno-subobject-linkage
CHECK_COMPILER = $(if $(shell scripts/is-gcc-16 $(CXX) $(CXXFLAGS) && echo yes),,$(error pg_itemsets needs GCC 16 \
	or later, which "$(CXX)" is not: install it, and name it as in CXX=g++-16))
COMPILE = $(CHECK_COMPILER) mkdir -p $(@D) && $(CXX) $(COMMON_FLAGS) $(CXXFLAGS) $(WERROR) -MMD -MP -c $< -o $@

build/src/core/%.o: src/core/%.cpp
	$(COMPILE) -O3 -fvisibility=hidden

build/src/%.o: src/%.cpp build/server/version
	$(COMPILE) $(SERVER_FLAGS)

build/src/core/%.batch.o: build/src/core/%.batch.cpp
	$(COMPILE) -O3 -fvisibility=hidden $(BATCH_FLAGS)

build/src/%.batch.o: build/src/%.batch.cpp build/server/version
	$(COMPILE) $(SERVER_FLAGS) $(BATCH_FLAGS)

LIST_FILES = printf '\#include "%s"\n' $(filter-out $(KERNELS),$(sort $(wildcard $*/*.cpp)))

# Changes only with the list of files.
.PRECIOUS: build/%.batch.cpp
build/%.batch.cpp: FORCE
	@mkdir -p $(@D) && $(LIST_FILES) | cmp -s - $@ || $(LIST_FILES) > $@

# Changes only with PG_CONFIG. conda-forge's headers ask for xlocale.h, which glibc has dropped.
build/server/version: FORCE
	@mkdir -p $(@D) && echo '#include <locale.h>' > $(@D)/xlocale.h
	@echo '$(VERSION) $(includedir_server)' | cmp -s - $@ || echo '$(VERSION) $(includedir_server)' > $@

all: $(CAPTURE)
install: install-capture
uninstall: uninstall-capture

$(CAPTURE): $(patsubst %.cpp,build/%.o,$(filter src/capture/%,$(SOURCES)))
	$(CXX) $(CXXFLAGS) -shared $^ -o $@ $(LDFLAGS) $(OWN_RUNTIME) -Wl,--version-script=src/exports.map

# A till may connect in the middle of an upgrade. So a library appears whole, and after the one that it loads.
override INSTALL_SHLIB = sh -c '$(INSTALL) $(INSTALL_SHLIB_OPTS) "$$0" "$$1.new" && mv -f "$$1.new" "$$1"'
install-lib-shared: install-capture

install-capture: $(CAPTURE) installdirs
	$(INSTALL_SHLIB) $< '$(DESTDIR)$(pkglibdir)/$(<F)'

uninstall-capture:
	rm -f '$(DESTDIR)$(pkglibdir)/$(notdir $(CAPTURE))'

# Each script is these parts, in this order. Those of sql/extension/ are given by their numbers.
parts = $(foreach part,$1,$(wildcard sql/extension/$(part)_*.sql sql/upgrade/$(part).sql))
$(SCRIPT)$(EXTVERSION).sql: $(sort $(wildcard sql/extension/*.sql))
$(SCRIPT)0.1.0.sql: $(call parts,05 10 20 21 22 30 40 streams_of_0.1.0 90)
$(SCRIPT)0.1.0--0.2.0.sql: $(call parts,set_aside_0.1.0 05 22 32 33 34 36 38 50 55 57 90 60 adopt_0.1.0)

$(SCRIPT)%.sql: sql/extension Makefile
	mkdir -p $(@D) && cat $(filter %.sql,$^) > $@

# pg_regress wants sql/ and expected/ side by side.
build/regress/sql:
	mkdir -p $(@D) && ln -sfn ../../sql/regress $@ && ln -sfn ../../expected $(@D)/expected

.PHONY: FORCE install-capture uninstall-capture
-include $(shell find build -name '*.d' 2>/dev/null)
include development.mk
