package inference

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// libraryMutex guards the one environment that ONNX Runtime allows a process.
var libraryMutex sync.Mutex

// usualLibrary is found by the binary's run path.
func usualLibrary() string {
	if runtime.GOOS == "darwin" {
		return "libonnxruntime.dylib"
	}
	return "libonnxruntime.so.1"
}

// gpuLibrary returns the build for CUDA that `make build-cuda` puts beside the binary or, without it, the usual one.
func gpuLibrary() string {
	binary, err := os.Executable()
	path := filepath.Join(binary, "../../lib/bushel/cuda", usualLibrary())
	if err != nil || !exists(path) {
		return usualLibrary()
	}
	return path
}

// hasDriver looks for the device of NVIDIA's driver, or for the one that stands for it under WSL.
func hasDriver() bool { return exists("/dev/nvidiactl") || exists("/dev/dxg") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// loadLibrary does nothing once a library is loaded.
func loadLibrary(name string) error {
	libraryMutex.Lock()
	defer libraryMutex.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	// Microsoft's newer builds report home as they start, before the call below can stop them.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	ort.SetSharedLibraryPath(name)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("load %s (onnxruntime_go 1.27 needs ONNX Runtime 1.24 or later): %w", name, err)
	}
	return ort.DisableTelemetry()
}

// Version loads the ONNX Runtime that a GPU would use, and returns its version.
func Version() (string, error) {
	name := gpuLibrary()
	if err := loadLibrary(name); err != nil {
		return "", err
	}
	if name != usualLibrary() {
		return ort.GetVersion() + " for CUDA", nil
	}
	return ort.GetVersion(), nil
}
