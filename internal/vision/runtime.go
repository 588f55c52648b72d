// Package vision runs the detector and the appearance network on pictures, with ONNX Runtime.
package vision

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"bushel/models"
)

// The devices that Open accepts.
const (
	Auto = "auto"
	CPU  = "cpu"
	CUDA = "cuda"
)

// cudaBatch is how many pictures go to a GPU at once. A batch is always padded to this size, because the GPU picks
// its arithmetic by the shape, and a result must not depend on the load.
const cudaBatch = 8

// loadLibrary runs once because ONNX Runtime allows one environment a process. The binary's run path finds the file.
var loadLibrary = sync.OnceValue(func() error {
	name := "libonnxruntime.so.1"
	if runtime.GOOS == "darwin" {
		name = "libonnxruntime.dylib"
	}
	ort.SetSharedLibraryPath(name)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("load %s (onnxruntime_go 1.27 needs ONNX Runtime 1.24 or later): %w", name, err)
	}
	return ort.DisableTelemetry()
})

// Runtime is ONNX Runtime on one device.
type Runtime struct {
	// Device is CPU or CUDA, and Reason says why.
	Device, Reason string

	batch int
}

// Open chooses a device. Auto takes CUDA if a network loads on it.
func Open(device string) (*Runtime, error) {
	if device != Auto && device != CPU && device != CUDA {
		return nil, fmt.Errorf("unknown device %q: choose auto, cpu or cuda", device)
	}
	if err := loadLibrary(); err != nil {
		return nil, err
	}
	if device == CPU {
		return &Runtime{Device: CPU, Reason: "asked for", batch: 1}, nil
	}
	gpu := &Runtime{Device: CUDA, Reason: "a CUDA GPU is usable", batch: cudaBatch}
	trial, err := gpu.NewEmbedder()
	switch {
	case err == nil:
		trial.Close()
		return gpu, nil
	case device == CUDA:
		return nil, fmt.Errorf("no usable CUDA GPU; it needs an NVIDIA driver and a CUDA build of ONNX Runtime, or use --device cpu: %w", err)
	default:
		return &Runtime{Device: CPU, Reason: "no usable CUDA GPU", batch: 1}, nil
	}
}

// DefaultModel returns the shipped detector that suits the device.
func (r *Runtime) DefaultModel() []byte {
	if r.Device == CUDA {
		return models.Scout
	}
	return models.ScoutInt8
}

// Batch returns how many concurrent calls of Detector.Find share one run of the network.
func (r *Runtime) Batch() int { return r.batch }

func (r *Runtime) sessionOptions() (*ort.SessionOptions, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		// Callers run one picture a core. That beats sharing a picture among cores, which spin while they wait.
		options.SetIntraOpNumThreads(1),
		// On x86 without VNNI the fastest int8 instruction saturates, which costs the detector 0.06 of its F1.
		options.AddSessionConfigEntry("session.x64quantprecision", "1"),
	)
	if err == nil && r.Device == CUDA {
		err = useCUDA(options)
	}
	if err != nil {
		_ = options.Destroy()
		return nil, err
	}
	return options, nil
}

func useCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = cuda.Destroy() }()
	// The default search times the algorithms, so two runs could choose differently.
	if err := cuda.Update(map[string]string{"cudnn_conv_algo_search": "HEURISTIC"}); err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(cuda)
}
