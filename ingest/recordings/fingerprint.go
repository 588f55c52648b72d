package recordings

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"bushel/internal/media/nal"
)

// Fingerprint reads the whole recording and returns the SHA-256, in hexadecimal, of its pictures, their order and their
// rotation. Renaming or remuxing a recording does not change it; cutting or re-encoding it does. Progress may be nil.
func (r *Recording) Fingerprint(ctx context.Context, progress func(frames int)) (string, error) {
	hash := sha256.New()
	for segment, err := range r.Segments() {
		if err != nil {
			return "", err
		}
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if progress != nil {
			progress(int(segment.FirstFrame + segment.Frames))
		}
		for _, packet := range segment.Packets {
			parts := [][]byte{packet.Data}
			if !r.stills {
				parts = nal.Slices(segment.Codec, packet.Data)
			}
			for _, part := range parts {
				fmt.Fprintln(hash, segment.RotationDegrees, packet.Frame, len(part))
				hash.Write(part)
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
