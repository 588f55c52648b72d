// Package cuda makes the few calls to NVIDIA's driver that FFmpeg and ONNX Runtime leave to their user. It loads the
// driver when it is first asked to, so bushel builds and runs without one.
package cuda

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stddef.h>

// The driver's own header is not at hand, so these are its functions' types.
typedef int cuInit(unsigned), cuDriverGetVersion(int *), cuGetErrorString(int, const char **),
	cuDeviceGet(int *, int), cuDeviceGetName(char *, int, int), cuDeviceGetAttribute(int *, int, int),
	cuDevicePrimaryCtxSetFlags_v2(int, unsigned), cuDevicePrimaryCtxRetain(void **, int),
	cuCtxPushCurrent_v2(void *), cuCtxPopCurrent_v2(void **), cuStreamCreate(void **, unsigned), cuStreamDestroy_v2(void *),
	cuMemAllocHost_v2(void **, size_t), cuMemFreeHost(void *);

// A driver that is too old may lack one.
enum { NOT_SUPPORTED = 801 };
#define CALL(name, ...) (dlsym(driver, #name) ? ((name *)dlsym(driver, #name))(__VA_ARGS__) : NOT_SUPPORTED)

static void *load(void) { return dlopen("libcuda.so.1", RTLD_NOW); }

static const char *explain(void *driver, int status) {
	const char *text = "unknown error";
	CALL(cuGetErrorString, status, &text);
	return text;
}

typedef struct {
	char name[128];
	int device, major, minor, driver_version;
} card;

static int identify(void *driver, int index, card *c) {
	enum { MAJOR = 75, MINOR = 76 };
	int status = CALL(cuInit, 0);
	if (!status) status = CALL(cuDriverGetVersion, &c->driver_version);
	if (!status) status = CALL(cuDeviceGet, &c->device, index);
	if (!status) status = CALL(cuDeviceGetName, c->name, (int)sizeof c->name, c->device);
	if (!status) status = CALL(cuDeviceGetAttribute, &c->major, MAJOR, c->device);
	if (!status) status = CALL(cuDeviceGetAttribute, &c->minor, MINOR, c->device);
	return status;
}

static int retain(void *driver, int device, void **context) {
	enum { BLOCKING_SYNC = 4 }; // a thread that waits for the GPU leaves its core to others
	int status = CALL(cuDevicePrimaryCtxSetFlags_v2, device, BLOCKING_SYNC);
	return status ? status : CALL(cuDevicePrimaryCtxRetain, context, device);
}

// A context is current to a thread, and a goroutine keeps its thread only for one call into C.
#define WITHIN(context, call) \
	int status = CALL(cuCtxPushCurrent_v2, context); \
	if (status) return status; \
	status = call; \
	CALL(cuCtxPopCurrent_v2, &context); \
	return status

static int new_stream(void *driver, void *context, void **stream) {
	enum { NON_BLOCKING = 1 };
	WITHIN(context, CALL(cuStreamCreate, stream, NON_BLOCKING));
}
static int free_stream(void *driver, void *context, void *stream) { WITHIN(context, CALL(cuStreamDestroy_v2, stream)); }
static int new_pinned(void *driver, void *context, void **memory, size_t size) { WITHIN(context, CALL(cuMemAllocHost_v2, memory, size)); }
static int free_pinned(void *driver, void *context, void *memory) { WITHIN(context, CALL(cuMemFreeHost, memory)); }
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

// Card is what the driver says of a GPU.
type Card struct {
	Name string
	// Capability is the compute capability in tenths, such as 75 for Turing.
	Capability int
	// DriverCUDA is the latest major version of CUDA that the driver runs.
	DriverCUDA int
}

// GPU is a card's primary context, in which ONNX Runtime works too. Two contexts would take turns on the card.
// It lasts as long as the process.
type GPU struct {
	Card
	// Context is the CUcontext.
	Context unsafe.Pointer

	driver unsafe.Pointer
}

// Open finds a GPU by its number in CUDA.
func Open(index int) (*GPU, error) {
	g := &GPU{driver: C.load()}
	if g.driver == nil {
		return nil, errors.New("NVIDIA's driver, libcuda.so.1, is not installed")
	}
	var card C.card
	if err := g.check("find the GPU", C.identify(g.driver, C.int(index), &card)); err != nil {
		return nil, err
	}
	g.Card = Card{C.GoString(&card.name[0]), int(10*card.major + card.minor), int(card.driver_version / 1000)}
	var context unsafe.Pointer
	err := g.check("open "+g.Name, C.retain(g.driver, card.device, &context))
	g.Context = context
	return g, err
}

// NewStream returns a CUstream that waits for no other.
func (g *GPU) NewStream() (stream unsafe.Pointer, err error) {
	status := C.new_stream(g.driver, g.Context, &stream)
	return stream, g.check("create a stream", status)
}

// FreeStream undoes NewStream.
func (g *GPU) FreeStream(stream unsafe.Pointer) { C.free_stream(g.driver, g.Context, stream) }

// NewPinned returns memory of the host's that the GPU reads and writes directly.
func (g *GPU) NewPinned(size int) ([]byte, error) {
	var memory unsafe.Pointer
	if err := g.check("pin memory", C.new_pinned(g.driver, g.Context, &memory, C.size_t(size))); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(memory), size), nil
}

// FreePinned undoes NewPinned. It does nothing with nil.
func (g *GPU) FreePinned(memory []byte) {
	if memory != nil {
		C.free_pinned(g.driver, g.Context, unsafe.Pointer(&memory[0]))
	}
}

func (g *GPU) check(doing string, status C.int) error {
	if status == 0 {
		return nil
	}
	return fmt.Errorf("%s: %s", doing, C.GoString(C.explain(g.driver, status)))
}
