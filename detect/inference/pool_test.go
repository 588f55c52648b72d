package inference

import (
	"errors"
	"image"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"bushel/internal/onnx"
	"bushel/models"
)

func TestOnlyIdleSessionsAreEvictedOldestFirst(t *testing.T) {
	var p pool
	busy := p.acquire(nil, image.Pt(0, 0))
	for i := range 2 * keptSessions {
		p.release(p.acquire(nil, image.Pt(1, i)))
	}
	if len(p.entries) != keptSessions || p.entries[0] != busy || p.entries[1].size.Y != keptSessions+1 {
		t.Errorf("%d sessions are open, from %+v", len(p.entries), p.entries[:2])
	}
}

func embedderOn(t *testing.T, runtime *Runtime) *Network {
	t.Helper()
	model, err := onnx.Parse(models.Embedder)
	if err != nil {
		t.Fatal(err)
	}
	return runtime.NewNetwork(model)
}

func likeGPU(t *testing.T) *Runtime {
	t.Helper()
	runtime, err := Open(CPU)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(runtime.Close)
	runtime.Batched = true
	return runtime
}

func TestRunsShareADeviceWithRoomForOneSession(t *testing.T) {
	runtime := likeGPU(t)
	p := &runtime.sessions
	needsAllMemory := func(*batcher) error {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if len(p.entries) > 1 {
			return errors.New("out of memory")
		}
		return nil
	}
	var group sync.WaitGroup
	var evictions atomic.Int32
	for range 4 {
		network := embedderOn(t, runtime)
		group.Go(func() {
			for range 3 {
				evicted, err := p.use(network, image.Pt(32, 32), needsAllMemory)
				if err != nil {
					t.Error(err)
				} else if evicted {
					evictions.Add(1)
				}
			}
		})
	}
	if group.Wait(); evictions.Load() < 3 {
		t.Errorf("four networks took turns with %d evictions", evictions.Load())
	}
}

func TestAFailedLoadIsTriedAgain(t *testing.T) {
	network := embedderOn(t, likeGPU(t))
	var request Request
	request.Input.Resize(1, 32, 32)
	first := network.model.Graph.Nodes[0]
	op := first.Op
	first.Op = "Unknown"
	if err := network.Run(&request); err == nil || !strings.Contains(err.Error(), "cannot load") {
		t.Fatalf("got %v", err)
	}
	first.Op = op
	if err := network.Run(&request); err != nil || len(request.Output.Values) != 128 {
		t.Errorf("got %v, %v", request.Output.Shape, err)
	}
}
