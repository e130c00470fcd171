// Package schema learns how a table's columns become what a model reads and
// learns, and is the only place where rows are encoded.
//
// A [Summary] takes a table chunk by chunk, in bounded memory; a table in memory
// is one chunk. From it comes a [Schema]: the columns' roles, an encoder for each
// input and a transform for each target. The schema doesn't depend on where the
// chunks end, and is stored in the model file.
//
// A row passes through two forms. As one of [Rows], each input is one raw float64
// (a number, Unix seconds or a category's code) and each target is an interval.
// Encoded, it is a row of nn.Data.
package schema
