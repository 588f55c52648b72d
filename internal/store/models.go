package store

import (
	"context"
	"crypto/sha256"
	"fmt"

	"bushel/internal/bus"
	"bushel/schemas"
)

// ModelHash names a model, as Settings do.
func ModelHash(onnx []byte) string { return fmt.Sprintf("%x", sha256.Sum256(onnx)) }

// PutModel stores a model for every detector to fetch, and gives its hash.
func PutModel(ctx context.Context, b *bus.Bus, onnx []byte) (string, error) {
	hash := ModelHash(onnx)
	subject := schemas.StreamModels.Subject(hash)
	if stored, err := b.Has(ctx, subject); stored || err != nil {
		return hash, err
	}
	return hash, bus.Ignore(PutBlob(ctx, b, subject, onnx), bus.ErrConflict)
}

func Model(ctx context.Context, b *bus.Bus, hash string) ([]byte, error) {
	onnx, err := Blob(ctx, b, schemas.StreamModels.Subject(hash))
	if err != nil {
		return nil, fmt.Errorf("fetch model %.12s: %w", hash, err)
	} else if ModelHash(onnx) != hash {
		return nil, fmt.Errorf("the stored model %.12s does not match its hash", hash)
	}
	return onnx, nil
}
