// Package pin settles what a run is counted with: the method, and every network by its hash.
package pin

import (
	"context"

	"google.golang.org/protobuf/proto"

	"bushel/internal/bus"
	"bushel/internal/onnx"
	"bushel/internal/store"
	"bushel/models"
	"bushel/schemas"
)

// Networks are the ONNX files of a run. Dull is nil if the detector hands nothing over.
type Networks struct{ Detector, Dull, Embedder []byte }

// NetworksFor gives a detector with the shipped networks that go with it.
func NetworksFor(detector []byte) (Networks, error) {
	model, err := onnx.Parse(detector)
	if err != nil {
		return Networks{}, err
	}
	dull, err := models.DullFor(model.Metadata())
	return Networks{Detector: detector, Dull: dull, Embedder: models.Embedder}, err
}

// Store stores the networks for every worker to fetch. It gives settings that pin them and this method, and are
// otherwise a copy of the given ones, which may be nil.
func (n Networks) Store(ctx context.Context, b *bus.Bus, others *schemas.Settings) (settings *schemas.Settings, err error) {
	settings = &schemas.Settings{}
	proto.Merge(settings, others)
	settings.Method, settings.DullModel = schemas.Method, ""
	if settings.Model, err = store.PutModel(ctx, b, n.Detector); err != nil {
		return nil, err
	}
	if n.Dull != nil {
		if settings.DullModel, err = store.PutModel(ctx, b, n.Dull); err != nil {
			return nil, err
		}
	}
	if settings.Embedder, err = store.PutModel(ctx, b, n.Embedder); err != nil {
		return nil, err
	}
	return settings, noteIfShipped(ctx, b, settings.Model, n.Detector)
}

// Fetch reads the networks that some settings pin.
func Fetch(ctx context.Context, b *bus.Bus, settings *schemas.Settings) (n Networks, err error) {
	if n.Detector, err = store.Model(ctx, b, settings.GetModel()); err != nil {
		return n, err
	}
	if settings.GetDullModel() != "" {
		if n.Dull, err = store.Model(ctx, b, settings.GetDullModel()); err != nil {
			return n, err
		}
	}
	n.Embedder, err = store.Model(ctx, b, settings.GetEmbedder())
	return n, err
}
