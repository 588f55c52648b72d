package bus

import (
	"context"
	"crypto/sha256"
	"fmt"

	"bushel/schemas"
)

// ModelHash names a model, as Settings do.
func ModelHash(onnx []byte) string { return fmt.Sprintf("%x", sha256.Sum256(onnx)) }

// PutModel stores a model for every detector to fetch, and gives its hash.
func (b *Bus) PutModel(ctx context.Context, onnx []byte) (string, error) {
	hash := ModelHash(onnx)
	subject := schemas.StreamModels.Subject(hash)
	if stored, err := b.Has(ctx, subject); stored || err != nil {
		return hash, err
	}
	return hash, Ignore(b.PutBlob(ctx, subject, onnx), ErrConflict)
}

// Model fetches a model by its hash.
func (b *Bus) Model(ctx context.Context, hash string) ([]byte, error) {
	onnx, err := b.Blob(ctx, schemas.StreamModels.Subject(hash))
	if err == nil && ModelHash(onnx) != hash {
		return nil, fmt.Errorf("the stored model %.12s does not match its hash", hash)
	}
	return onnx, err
}
