// Package models holds the networks that ship inside the binary. README.md is their model card.
package models

import _ "embed"

// ScoutInt8 is the default detector on a CPU.
//
//go:embed scout-int8.onnx
var ScoutInt8 []byte

// Scout is the same detector in floating point, the default on a GPU.
//
//go:embed scout.onnx
var Scout []byte

// DullInt8 takes over from ScoutInt8 on small, dull fruit.
//
//go:embed scout-dull-int8.onnx
var DullInt8 []byte

// Dull takes over from Scout.
//
//go:embed scout-dull.onnx
var Dull []byte

// Embedder turns the crop around a fruit into its appearance vector.
//
//go:embed embedder.onnx
var Embedder []byte
