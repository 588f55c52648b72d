package detect

import (
	"context"
	"fmt"
	"sync"

	"bushel/internal/bus"
)

// modelCache loads each model that runs ask for once.
type modelCache struct {
	bus    *bus.Bus
	engine *Engine

	loading sync.Mutex
	loaded  sync.Map // hash to *Model
}

func newModelCache(b *bus.Bus, engine *Engine) *modelCache {
	return &modelCache{bus: b, engine: engine}
}

// add loads a model, stores it for other detectors, and returns its hash.
func (c *modelCache) add(ctx context.Context, onnx []byte) (string, error) {
	model, err := c.engine.Load(onnx)
	if err != nil {
		return "", err
	}
	hash, err := c.bus.PutModel(ctx, onnx)
	c.loaded.Store(hash, model)
	return hash, err
}

func (c *modelCache) get(ctx context.Context, hash string) (*Model, error) {
	if model, ok := c.loaded.Load(hash); ok {
		return model.(*Model), nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if model, ok := c.loaded.Load(hash); ok {
		return model.(*Model), nil
	}
	onnx, err := c.bus.Model(ctx, hash)
	if err != nil {
		return nil, fmt.Errorf("fetch model %.12s: %w", hash, err)
	}
	model, err := c.engine.Load(onnx)
	if err != nil {
		return nil, fmt.Errorf("load model %.12s: %w", hash, err)
	}
	c.loaded.Store(hash, model)
	return model, nil
}
