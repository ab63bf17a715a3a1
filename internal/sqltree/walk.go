package sqltree

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
)

// Walk visits node and everything below it, parents first. It skips the children of a node for which visit
// returns false. Going by reflection, it cannot miss a kind of node.
func Walk(node proto.Message, visit func(proto.Message) bool) {
	if !node.ProtoReflect().IsValid() || !visit(node) {
		return
	}
	Children(node, func(child proto.Message) { Walk(child, visit) })
}

// Children visits the nodes directly below node, in the order of its fields.
func Children(node proto.Message, visit func(proto.Message)) {
	message := node.ProtoReflect()
	if wrapper, ok := node.(*pg.Node); ok {
		// A Node is one of some 270 fields; asking which is far quicker than trying each.
		if field := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); field != nil && wrapper != nil {
			visit(message.Get(field).Message().Interface())
		}
		return
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		switch {
		case field.Message() == nil || !message.Has(field):
		case field.IsList():
			list := message.Get(field).List()
			for j := range list.Len() {
				visit(list.Get(j).Message().Interface())
			}
		default:
			visit(message.Get(field).Message().Interface())
		}
	}
}

// Names returns the parts of a dotted name. A part that is not a name, such as *, is empty.
func Names(parts []*pg.Node) []string {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.GetString_().GetSval()
	}
	return names
}

// LastName returns the final part of a dotted name.
func LastName(parts []*pg.Node) string {
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1].GetString_().GetSval()
}
