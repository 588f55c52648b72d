package inference

import (
	"strings"
	"testing"
)

func TestDevicesAreNamed(t *testing.T) {
	for name, want := range map[string]device{
		"cpu":             {},
		"cuda":            {gpu: true, nvdec: true},
		"cuda:1,no-nvdec": {gpu: true, index: 1},
		"tensorrt:12":     {gpu: true, tensorRT: true, nvdec: true, index: 12},
	} {
		if got, err := parseDevice(name); err != nil || got != want {
			t.Errorf("%s: got %#v, %v", name, got, err)
		}
	}
	for name, want := range map[string]string{
		"gpu": "unknown device", "cuda:-1": "unknown device", "cpu:1": "unknown device", "cuda:999": "cannot use the GPU cuda:999",
	} {
		if _, err := Open(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	if runtime, err := Open(Auto); err != nil || runtime.Device() != CPU || runtime.Reason() == "asked for" {
		t.Errorf("without a build for CUDA, auto gave %+v, %v", runtime, err)
	}
}
