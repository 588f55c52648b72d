package detect

import (
	"context"
	"fmt"
	"sync"

	"bushel/internal/bus"
	"bushel/internal/store/pin"
	"bushel/schemas"
)

// modelCache loads each set of networks that runs ask for once.
type modelCache struct {
	bus    *bus.Bus
	engine *Engine

	loading sync.Mutex
	loaded  sync.Map // hashes to *Model
}

type hashes struct{ detector, dull, embedder string }

func hashesOf(s *schemas.Settings) hashes {
	return hashes{s.GetModel(), s.GetDullModel(), s.GetEmbedder()}
}

func newModelCache(b *bus.Bus, engine *Engine) *modelCache {
	return &modelCache{bus: b, engine: engine}
}

// add loads a detector, stores its networks for other workers, and returns the settings with those pinned.
func (c *modelCache) add(ctx context.Context, onnx []byte, settings *schemas.Settings) (*schemas.Settings, error) {
	networks, err := pin.NetworksFor(onnx)
	if err != nil {
		return nil, err
	}
	model, err := c.engine.load(networks)
	if err != nil {
		return nil, err
	}
	if settings, err = networks.Store(ctx, c.bus, settings); err != nil {
		return nil, err
	}
	c.loaded.Store(hashesOf(settings), model)
	return settings, nil
}

func (c *modelCache) get(ctx context.Context, settings *schemas.Settings) (*Model, error) {
	key := hashesOf(settings)
	if model, ok := c.loaded.Load(key); ok {
		return model.(*Model), nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if model, ok := c.loaded.Load(key); ok {
		return model.(*Model), nil
	}
	networks, err := pin.Fetch(ctx, c.bus, settings)
	if err != nil {
		return nil, err
	}
	model, err := c.engine.load(networks)
	if err != nil {
		return nil, fmt.Errorf("load model %.12s: %w", key.detector, err)
	}
	c.loaded.Store(key, model)
	return model, nil
}
