// Package inference runs networks on pictures with ONNX Runtime, on a CPU or in batches on a GPU.
package inference

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"bushel/internal/cuda"
	"bushel/internal/onnx"
	"bushel/models"
)

// The shipped runtime is built with CUDA 13, and has no kernels for cards before Turing.
const leastCUDA, leastCapability = 13, 75

// ErrNoGPU says that a GPU was asked for, and cannot be used.
var ErrNoGPU = errors.New("cannot use the GPU")

// Runtime is ONNX Runtime on one device. Once any is open, the zero value is the CPU.
type Runtime struct {
	// Batched has networks run as suits a GPU: in padded batches, with a session for each size. A CPU can do so too.
	Batched bool

	// Log gets each warning once.
	Log zerolog.Logger

	device   device
	gpu      *cuda.GPU // or nil
	reason   string
	sessions pool

	mutex    sync.Mutex
	warnings []string
}

// Open chooses a device. Auto takes the first CUDA GPU if a network runs on it.
func Open(name string) (*Runtime, error) {
	d, err := parseDevice(name)
	switch {
	case err != nil:
		return nil, err
	case !d.gpu:
		return onCPU("asked for")
	case name == Auto && !hasDriver():
		return onCPU("no NVIDIA GPU")
	}
	r := &Runtime{Batched: true, device: d, reason: "asked for"}
	switch err := r.openGPU(); {
	case err != nil && name == Auto:
		return onCPU("the GPU is not usable; " + err.Error())
	case err != nil:
		return nil, fmt.Errorf("%w %s; %w", ErrNoGPU, d, err)
	case name == Auto:
		r.reason = "a network runs on it"
	}
	r.reason = r.gpu.Name + ", " + r.reason
	return r, nil
}

func (r *Runtime) openGPU() (err error) {
	library := gpuLibrary()
	if r.gpu, err = cuda.Open(r.device.index); err != nil {
		return err
	}
	// A runtime of the user's own may be built for older cards.
	if err := checkCard(r.gpu.Card); err != nil && library != usualLibrary() {
		return err
	}
	if err := loadLibrary(library); err != nil {
		return err
	}
	if err = r.try(); err == nil {
		return nil
	}
	// The runtime puts the place in its own source before the loader's complaint.
	if _, cause, found := strings.Cut(err.Error(), "with error: "); found {
		err = errors.New(cause)
	}
	if library == usualLibrary() {
		return fmt.Errorf("this bushel was built without `make build-cuda`: %w", err)
	}
	return fmt.Errorf("it needs CUDA %d, cuDNN 9 and free memory: %w", leastCUDA, err)
}

func checkCard(card cuda.Card) error {
	switch {
	case card.Capability < leastCapability:
		return fmt.Errorf("%s has compute capability %.1f, and bushel needs %.1f or more: Turing, such as a T4 or an RTX 2060, or later",
			card.Name, float64(card.Capability)/10, leastCapability/10.0)
	case card.DriverCUDA < leastCUDA:
		return fmt.Errorf("NVIDIA's driver runs CUDA %d, and bushel needs %d: install version 580 or later", card.DriverCUDA, leastCUDA)
	}
	return nil
}

func onCPU(reason string) (*Runtime, error) {
	if err := loadLibrary(usualLibrary()); err != nil {
		return nil, err
	}
	return &Runtime{reason: reason}, nil
}

// try runs convolutions, since cuDNN loads most of itself only then.
func (r *Runtime) try() error {
	model, err := onnx.Parse(models.Embedder)
	if err != nil {
		return err
	}
	defer r.Close()
	var trial Request
	trial.Input.Resize(1, int(model.InputShape()[2]), int(model.InputShape()[3]))
	return r.NewNetwork(model).Run(&trial)
}

// Device returns cpu, or a GPU such as cuda:0.
func (r *Runtime) Device() string { return r.device.String() }

// Reason says why that device was chosen, and adds the warnings so far.
func (r *Runtime) Reason() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return strings.Join(append([]string{r.reason}, r.warnings...), "; ")
}

// Warn notes something that slows the device.
func (r *Runtime) Warn(warning string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
		r.Log.Warn().Msg(warning)
	}
}

// Batch returns how many concurrent requests, with pictures of the usual size, share one run of a network.
func (r *Runtime) Batch() int {
	if r.Batched {
		return batchPixels / (960 * 544)
	}
	return 1
}

// DecodingGPU returns the GPU that should decode video, or nil.
func (r *Runtime) DecodingGPU() *cuda.GPU {
	if !r.device.nvdec {
		return nil
	}
	return r.gpu
}

// Close frees the sessions. No network may be running.
func (r *Runtime) Close() { r.sessions.evict(0) }
