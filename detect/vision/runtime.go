// Package vision runs the detector and the appearance network on pictures, with ONNX Runtime.
package vision

import (
	"errors"
	"fmt"
	"strings"

	"bushel/models"
)

// gpuCallers is how many concurrent calls of Detector.Find fill a GPU's batch of the usual pictures.
const gpuCallers = batchPixels / (960 * 544)

// Runtime is ONNX Runtime on one device.
type Runtime struct {
	// Device is cpu, or a GPU such as cuda:0, and Reason says why.
	Device, Reason string

	device device
	// batched has networks run as suits a GPU. Tests set it on the CPU.
	batched bool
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
	gpu := &Runtime{Device: d.String(), Reason: "asked for", device: d, batched: true}
	err = gpu.try()
	if err == nil {
		if name == Auto {
			gpu.Reason = "a network runs on it"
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
	return nil, fmt.Errorf("cannot use %s (--device cpu needs no GPU); %w", d, err)
}

func onCPU(reason string) (*Runtime, error) {
	if err := loadLibrary(usualLibrary()); err != nil {
		return nil, err
	}
	return &Runtime{Device: CPU, Reason: reason}, nil
}

// try runs convolutions, since cuDNN loads most of itself only then.
func (r *Runtime) try() error {
	trial, err := r.NewEmbedder()
	if err != nil {
		return err
	}
	defer trial.Close()
	var e exchange
	e.in.resize(trial.batch, cropSide, cropSide)
	return trial.network.run(&e)
}

// DefaultModel returns the shipped detector that suits the device.
func (r *Runtime) DefaultModel() []byte {
	if r.batched {
		return models.Scout
	}
	return models.ScoutInt8
}

// Batch returns how many concurrent calls of Detector.Find share one run of the network.
func (r *Runtime) Batch() int {
	if r.batched {
		return gpuCallers
	}
	return 1
}

// DecodingGPU returns the number of the GPU that should decode video, if one should.
func (r *Runtime) DecodingGPU() (index int, wanted bool) { return r.device.index, r.device.nvdec }
