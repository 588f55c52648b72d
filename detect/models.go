package detect

import (
	"context"
	"fmt"
	"sync"

	"bushel/detect/reader"
	"bushel/internal/bus"
	"bushel/internal/store/pin"
	"bushel/schemas"
)

// modelCache loads each set of networks that runs ask for once.
type modelCache struct {
	bus    *bus.Bus
	engine *reader.Engine

	loading sync.Mutex
	loaded  sync.Map // hashes to *reader.Model
}

type hashes struct{ detector, dull, embedder string }

func hashesOf(s *schemas.Settings) hashes {
	return hashes{s.GetModel(), s.GetDullModel(), s.GetEmbedder()}
}

// add loads a detector, stores its networks for other workers, and returns the settings with those pinned.
func (c *modelCache) add(ctx context.Context, onnx []byte, settings *schemas.Settings) (*schemas.Settings, error) {
	networks, err := pin.NetworksFor(onnx)
	if err != nil {
		return nil, err
	}
	model, err := c.engine.Load(networks.Detector, networks.Dull, networks.Embedder)
	if err != nil {
		return nil, err
	}
	if settings, err = networks.Store(ctx, c.bus, settings); err != nil {
		return nil, err
	}
	c.loaded.Store(hashesOf(settings), model)
	return settings, nil
}

func (c *modelCache) get(ctx context.Context, settings *schemas.Settings) (*reader.Model, error) {
	key := hashesOf(settings)
	if model, ok := c.loaded.Load(key); ok {
		return model.(*reader.Model), nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if model, ok := c.loaded.Load(key); ok {
		return model.(*reader.Model), nil
	}
	networks, err := pin.Fetch(ctx, c.bus, settings)
	if err != nil {
		return nil, err
	}
	model, err := c.engine.Load(networks.Detector, networks.Dull, networks.Embedder)
	if err != nil {
		return nil, fmt.Errorf("load model %.12s: %w", key.detector, err)
	}
	c.loaded.Store(key, model)
	return model, nil
}
