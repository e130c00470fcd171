// Package arrowmeta reads those parts of Arrow's metadata that the Arrow library
// does not check or does not expose. They are FlatBuffers, as laid out in the
// format's Message.fbs, Schema.fbs and File.fbs.
package arrowmeta

import (
	"errors"
	"fmt"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/mixden/mixden/table"
)

// The slots of the tables' fields.
const (
	messageVersion  = 4
	messageKind     = 6
	messageHeader   = 8
	messageBody     = 10
	messageMetadata = 12

	footerVersion      = 4
	footerSchema       = 6
	footerDictionaries = 8
	footerBatches      = 10

	schemaFields   = 6
	schemaMetadata = 8

	fieldName       = 4
	fieldKind       = 8
	fieldType       = 10
	fieldDictionary = 12
	fieldChildren   = 14
	fieldMetadata   = 16

	pairKey   = 4
	pairValue = 6

	intWidth        = 4
	durationUnit    = 4
	timestampZone   = 6
	unionIDs        = 6
	dictionaryBatch = 6
	batchViewCounts = 12
)

// The kinds of message, and of type.
const (
	schemaMessage     = 1
	dictionaryMessage = 2
	batchMessage      = 3

	intKind       = 2
	dateKind      = 8
	timeKind      = 9
	timestampKind = 10
	structKind    = 13
	unionKind     = 14
	durationKind  = 18
	lastKind      = 26
)

var errCounts = errors.New("its metadata counts more parts than it has room for")

// guarded runs a function that follows offsets, any of which may lead outside the buffer.
func guarded(read func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errCounts
		}
	}()
	return read()
}

func root(buffer []byte) *flatbuffers.Table {
	return &flatbuffers.Table{Bytes: buffer, Pos: flatbuffers.GetUOffsetT(buffer)}
}

func child(t *flatbuffers.Table, slot flatbuffers.VOffsetT) *flatbuffers.Table {
	return &flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + flatbuffers.UOffsetT(t.Offset(slot)))}
}

// vector returns the length and the start of a vector or a string.
func vector(t *flatbuffers.Table, slot flatbuffers.VOffsetT) (n int, start flatbuffers.UOffsetT) {
	at := flatbuffers.UOffsetT(t.Offset(slot))
	if at == 0 {
		return 0, 0
	}
	return t.VectorLen(at), t.Vector(at)
}

func element(t *flatbuffers.Table, start flatbuffers.UOffsetT, i int) *flatbuffers.Table {
	return &flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(start + 4*flatbuffers.UOffsetT(i))}
}

// Check checks the head of a message, and returns the size of its body.
func Check(head []byte) (body int64, err error) {
	err = guarded(func() error {
		body = root(head).GetInt64Slot(messageBody, 0)
		c := count(head)
		if c.left < 0 {
			return errCounts
		}
		if c.unsupported != "" {
			return table.Unsupported(c.unsupported, "give that column another type, or leave it out of the file")
		}
		return nil
	})
	return body, err
}

// A census adds up the lengths that a head states, none of which the library checks.
// A sound head has a byte or more for each.
type census struct {
	left        int64
	unsupported string // a type that the library can't read past
}

func count(head []byte) census {
	message := root(head)
	c := census{left: 8 * int64(len(head))} // writers may share a string among fields
	c.tables(message, messageMetadata, c.pair)
	switch header := child(message, messageHeader); message.GetByteSlot(messageKind, 0) {
	case schemaMessage:
		c.tables(header, schemaMetadata, c.pair)
		c.tables(header, schemaFields, func(f *flatbuffers.Table) { c.field(f, 0) })
	case dictionaryMessage:
		c.batch(child(header, dictionaryBatch))
	case batchMessage:
		c.batch(header)
	}
	return c
}

func (c *census) vector(t *flatbuffers.Table, slot flatbuffers.VOffsetT) (n int, start flatbuffers.UOffsetT) {
	n, start = vector(t, slot)
	c.left -= int64(uint32(n))
	return n, start
}

func (c *census) tables(t *flatbuffers.Table, slot flatbuffers.VOffsetT, visit func(*flatbuffers.Table)) {
	n, start := c.vector(t, slot)
	for i := 0; i < n && c.left >= 0; i++ {
		c.left -= 32 // about the least that a table takes
		visit(element(t, start, i))
	}
}

func (c *census) pair(t *flatbuffers.Table) {
	c.vector(t, pairKey)
	c.vector(t, pairValue)
}

func (c *census) field(t *flatbuffers.Table, depth int) {
	const deepest = 64 // the library's limit, which it applies only to batches
	if depth > deepest {
		c.left = -1
	}
	c.vector(t, fieldName)
	switch kind := t.GetByteSlot(fieldKind, 0); {
	case kind == unionKind:
		c.vector(child(t, fieldType), unionIDs)
	case kind == timestampKind:
		c.vector(child(t, fieldType), timestampZone)
	case kind == intKind && child(t, fieldType).GetInt32Slot(intWidth, 0) == 128:
		c.unsupported = fmt.Sprintf("the 128-bit integer type, in column %.60q", text(t, fieldName))
	case kind > lastKind:
		c.unsupported = fmt.Sprintf("Arrow's type number %d, in column %.60q", kind, text(t, fieldName))
	}
	c.tables(t, fieldMetadata, c.pair)
	c.tables(t, fieldChildren, func(f *flatbuffers.Table) { c.field(f, depth+1) })
}

func (c *census) batch(t *flatbuffers.Table) {
	n, start := c.vector(t, batchViewCounts)
	for i := 0; i < n && c.left >= 0; i++ {
		c.left -= int64(min(t.GetUint64(start+8*flatbuffers.UOffsetT(i)), 1<<40))
	}
}

func text(t *flatbuffers.Table, slot flatbuffers.VOffsetT) string {
	n, start := vector(t, slot)
	return string(t.Bytes[start:][:n])
}

// A Type is what Arrow says about a column that Parquet's own types do not.
type Type struct {
	Unit       time.Duration // of a duration, which is stored as a whole number
	Zone       string        // of a timestamp
	Categories bool          // it is a dictionary, and not of times
}

// Types returns the type of each column in the head of a schema's message.
// A member of a struct is named "outer.inner".
func Types(head []byte) (map[string]Type, error) {
	types := make(map[string]Type)
	return types, guarded(func() error {
		if root(head).GetByteSlot(messageKind, 0) != schemaMessage || count(head).left < 0 {
			return errCounts
		}
		addTypes(types, child(root(head), messageHeader), schemaFields, "")
		return nil
	})
}

var timeUnits = []time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

func addTypes(types map[string]Type, t *flatbuffers.Table, slot flatbuffers.VOffsetT, prefix string) {
	n, start := vector(t, slot)
	for i := range n {
		field := element(t, start, i)
		name := prefix + text(field, fieldName)
		switch field.GetByteSlot(fieldKind, 0) {
		case durationKind:
			const milliseconds = 1 // the default
			types[name] = Type{Unit: timeUnits[child(field, fieldType).GetInt16Slot(durationUnit, milliseconds)]}
		case timestampKind:
			types[name] = Type{Zone: text(child(field, fieldType), timestampZone)}
		case structKind:
			addTypes(types, field, fieldChildren, name+".")
		case dateKind, timeKind:
		default:
			types[name] = Type{Categories: field.Offset(fieldDictionary) != 0}
		}
	}
}
