// Package inference runs networks on pictures with ONNX Runtime, on a CPU or in batches on a GPU.
package inference

import (
	"errors"
	"fmt"
	"strings"

	"bushel/internal/onnx"
	"bushel/models"
)

// ErrNoGPU says that a GPU was asked for, and cannot be used.
var ErrNoGPU = errors.New("cannot use the GPU")

// Runtime is ONNX Runtime on one device. Once any is open, the zero value is the CPU.
type Runtime struct {
	// Batched has networks run as suits a GPU: in padded batches, with a session for each size. A CPU can do so too.
	Batched bool

	device   device
	reason   string
	sessions pool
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
	library := gpuLibrary()
	if err := loadLibrary(library); err != nil {
		return nil, err
	}
	gpu := &Runtime{Batched: true, device: d, reason: "asked for"}
	err = gpu.try()
	if err == nil {
		if name == Auto {
			gpu.reason = "a network runs on it"
		}
		return gpu, nil
	}
	// The runtime puts the place in its own source before the loader's complaint.
	if _, cause, found := strings.Cut(err.Error(), "with error: "); found {
		err = errors.New(cause)
	}
	if library == usualLibrary() {
		err = fmt.Errorf("this bushel was built without `make build-cuda`: %w", err)
	} else {
		err = fmt.Errorf("it needs an NVIDIA driver, CUDA 13 and cuDNN 9: %w", err)
	}
	if name == Auto {
		return onCPU("the GPU is not usable; " + err.Error())
	}
	return nil, fmt.Errorf("%w %s; %w", ErrNoGPU, d, err)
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

// Reason says why that device was chosen.
func (r *Runtime) Reason() string { return r.reason }

// Batch returns how many concurrent requests, with pictures of the usual size, share one run of a network.
func (r *Runtime) Batch() int {
	if r.Batched {
		return batchPixels / (960 * 544)
	}
	return 1
}

// DecodingGPU returns the number of the GPU that should decode video, if one should.
func (r *Runtime) DecodingGPU() (index int, wanted bool) { return r.device.index, r.device.nvdec }

// Close frees the sessions. No network may be running.
func (r *Runtime) Close() { r.sessions.evict(0) }
