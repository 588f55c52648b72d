package inference

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	ort "github.com/yalue/onnxruntime_go"
)

// The kinds of device that Open accepts.
const (
	Auto     = "auto"
	CPU      = "cpu"
	CUDA     = "cuda"
	TensorRT = "tensorrt"
)

// DeviceHelp describes a flag that takes a device.
const DeviceHelp = "auto, cpu, cuda or tensorrt; cuda:1 is the second GPU, and cuda,no-nvdec decodes on the CPU"

var gpuName = regexp.MustCompile(`^(cuda|tensorrt)(?::(\d{1,3}))?(,no-nvdec)?$`)

// device is where networks run. The zero value is the CPU.
type device struct {
	gpu, tensorRT, nvdec bool
	index                int
}

func parseDevice(name string) (device, error) {
	if name == CPU {
		return device{}, nil
	}
	if name == Auto {
		return device{gpu: true, nvdec: true}, nil
	}
	parts := gpuName.FindStringSubmatch(name)
	if parts == nil {
		return device{}, fmt.Errorf("unknown device %q: choose %s", name, DeviceHelp)
	}
	index, err := strconv.Atoi(cmp.Or(parts[2], "0"))
	return device{gpu: true, tensorRT: parts[1] == TensorRT, nvdec: parts[3] == "", index: index}, err
}

func (d device) String() string {
	switch {
	case d.tensorRT:
		return fmt.Sprint(TensorRT, ":", d.index)
	case d.gpu:
		return fmt.Sprint(CUDA, ":", d.index)
	}
	return CPU
}

// configure sets the options of a session that will run the model.
func (d device) configure(options *ort.SessionOptions, model []byte) error {
	// Callers run one picture a core. That beats sharing a picture among cores, which spin while they wait.
	if err := options.SetIntraOpNumThreads(1); err != nil {
		return err
	}
	if !d.gpu {
		return nil
	}
	// The provider that is added first chooses its nodes first.
	if d.tensorRT {
		if err := d.useTensorRT(options, model); err != nil {
			return fmt.Errorf("TensorRT 10: %w", err)
		}
	}
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = cuda.Destroy() }()
	if err := cuda.Update(map[string]string{
		"device_id": strconv.Itoa(d.index),
		// The default search times the algorithms, so two runs could choose differently.
		"cudnn_conv_algo_search": "HEURISTIC",
		// A session sees one shape, so room to grow would be wasted.
		"arena_extend_strategy": "kSameAsRequested",
		// From Ampere on, the default would round 32-bit floats to 19 bits.
		"use_tf32": "0",
	}); err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(cuda)
}

func (d device) useTensorRT(options *ort.SessionOptions, model []byte) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	tensorRT, err := ort.NewTensorRTProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = tensorRT.Destroy() }()
	// The runtime does not notice new weights under a stored engine, so each model has a folder of its own.
	engines := filepath.Join(cache, "bushel", "tensorrt-"+ort.GetVersion(), fmt.Sprintf("%x", sha256.Sum256(model)))
	if err := os.MkdirAll(engines, 0o700); err != nil {
		return err
	}
	if err := tensorRT.Update(map[string]string{
		"device_id": strconv.Itoa(d.index), "trt_fp16_enable": "1", "trt_engine_cache_enable": "1", "trt_engine_cache_path": engines,
	}); err != nil {
		return err
	}
	return options.AppendExecutionProviderTensorRT(tensorRT)
}
