package detect

import (
	"context"

	"bushel/detect/inference"
	"bushel/internal/store"
	"bushel/internal/store/pin"
	"bushel/schemas"
)

// Offer checks and stores a model, and has new flights counted with it and the offered settings, unless the
// installation's stand. Those are then brought up to this release. It returns what now holds.
func (w *Worker) Offer(ctx context.Context, onnx []byte, offer schemas.Defaults) (*schemas.Defaults, error) {
	var err error
	if offer.Settings, err = w.models.add(ctx, onnx, offer.Settings); err != nil {
		return nil, err
	}
	// A CPU runs a GPU's network, and a GPU gains nothing on a CPU's. So the GPU's wins, whichever starts first.
	onGPU := w.models.engine.Device() != inference.CPU
	defaults, _, err := store.Update(ctx, w.bus, schemas.DefaultsSubject, func(stored *schemas.Defaults) (err error) {
		switch {
		case stored.Settings.MethodVersion() > schemas.Method: // this worker is left to finish the runs of its own
		case stored.Settings == nil, offer.Chosen, onGPU && !stored.Chosen:
			*stored = offer
		default:
			stored.Settings, err = pin.Renew(ctx, w.bus, stored.Settings)
		}
		return err
	})
	return defaults, err
}
