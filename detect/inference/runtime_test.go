package inference

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"bushel/internal/cuda"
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

func TestAnOldCardOrDriverIsNamed(t *testing.T) {
	for card, want := range map[cuda.Card]string{
		{Name: "Tesla V100", Capability: 70, DriverCUDA: 12}: "Tesla V100 has compute capability 7.0, and bushel needs 7.5",
		{Name: "Tesla T4", Capability: 75, DriverCUDA: 12}:   "driver runs CUDA 12",
		{Name: "Tesla T4", Capability: 75, DriverCUDA: 13}:   "<nil>",
	} {
		if got := fmt.Sprint(checkCard(card)); !strings.Contains(got, want) {
			t.Errorf("%v: got %s, want %s", card, got, want)
		}
	}
}

func TestAWarningIsGivenOnce(t *testing.T) {
	var log strings.Builder
	runtime := Runtime{reason: "asked for", Log: zerolog.New(&log)}
	runtime.Warn("slow")
	runtime.Warn("slow")
	if runtime.Reason() != "asked for; slow" || strings.Count(log.String(), "slow") != 1 {
		t.Errorf("the reason is %q, and the log %q", runtime.Reason(), &log)
	}
}
