# Builds the fuzz targets with clang, from the readers alone. run.sh calls it, with BUILD and OPTIMISE set.
SRC := ../../src
PACKAGES := PETSc hdf5-openmpi ompi-c yaml-0.1 qhull_r zlib glib-2.0
# The linker takes from the archive only what a target needs.
READERS := $(filter-out $(SRC)/cli/main.c $(SRC)/cli/report.c $(SRC)/tiled/kernels/%,$(shell find $(SRC) -name '*.c'))
HELPERS := harness.c described_file.c
TARGETS := $(patsubst fuzz_%.c,$(BUILD)/%,$(wildcard fuzz_*.c))

# An empty array is a null pointer, and clang would count adding 0 to that as an overflow.
SANITISERS := -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow -fno-sanitize-recover=all
FLAGS := -std=c11 -D_XOPEN_SOURCE=700 $(OPTIMISE) -gline-tables-only -MMD -I$(SRC) -I../../include \
         $(SANITISERS) $(shell pkg-config --cflags $(PACKAGES))
LIBRARIES := -Wl,--as-needed $(shell pkg-config --libs $(PACKAGES)) -lm
OBJECTS := $(READERS:$(SRC)/%.c=$(BUILD)/src/%.o) $(HELPERS:%.c=$(BUILD)/%.o)

vpath leaks.c ../support

all: $(TARGETS)

$(TARGETS): $(BUILD)/%: $(BUILD)/fuzz_%.o $(BUILD)/mutator.o $(BUILD)/leaks.o $(BUILD)/readers.a
	clang -fsanitize=fuzzer,address,undefined $^ $(LIBRARIES) -o $@

$(BUILD)/readers.a: $(OBJECTS)
	rm -f $@ && ar qcs $@ $^

$(BUILD)/src/%.o: $(SRC)/%.c
	mkdir -p $(@D) && clang $(FLAGS) -c $< -o $@

$(BUILD)/%.o: %.c
	mkdir -p $(@D) && clang $(FLAGS) -c $< -o $@

-include $(OBJECTS:.o=.d) $(wildcard $(BUILD)/*.d)
