package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"
)

var (
	floatOps = map[token.Token]op{
		token.ADD: opAdd, token.SUB: opSub, token.MUL: opMul, token.QUO: opDiv,
		token.LSS: opLess, token.EQL: opEqual,
	}
	intOps = map[token.Token]op{
		token.ADD: opIntAdd, token.SUB: opIntSub, token.MUL: opIntMul,
		token.AND: opAnd, token.OR: opOr, token.XOR: opXor, token.AND_NOT: opAndNot,
		token.SHL: opShiftLeft, token.SHR: opShiftRight,
	}
	fusedOps   = map[op]op{opAdd: opAddMul, opSub: opSubMul}
	intrinsics = map[string]op{"min": opMin, "max": opMax, "sqrt": opSqrt, "math.Sqrt": opSqrt}

	// These change a value's type and leave its bits alone.
	casts = []string{"math.Float32bits", "math.Float32frombits", "int32", "math.Float64bits", "math.Float64frombits"}
)

func (l *lowering) expressions(list []ast.Expr) []*value {
	var values []*value
	for _, e := range list {
		if call, ok := e.(*ast.CallExpr); ok && l.pkg.TypesInfo.Types[e].Value == nil {
			values = append(values, l.call(call)...)
		} else {
			values = append(values, l.expression(e))
		}
	}
	return values
}

func (l *lowering) isFloat(e ast.Expr) bool {
	return l.pkg.TypesInfo.TypeOf(e).Underlying().(*types.Basic).Info()&types.IsFloat != 0
}

func (l *lowering) expression(e ast.Expr) *value {
	if c := l.pkg.TypesInfo.Types[e].Value; c != nil {
		return l.constant(c, l.isFloat(e))
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expression(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.SUB && l.isFloat(e) {
			signBit := l.constant(constant.MakeUint64(1<<(l.Bits-1)), false)
			return l.emit(value{op: opXor, args: []*value{l.expression(e.X), signBit}})
		}
	case *ast.BinaryExpr:
		return l.binary(e.X, e.Op, e.Y)
	case *ast.CallExpr:
		return l.call(e)[0]
	case *ast.IndexExpr:
		return l.emit(value{op: opLoad, param: l.indexed(e)})
	case *ast.Ident:
		if v := l.locals[l.object(e)]; v != nil {
			return v
		}
	}
	l.refuse(e)
	return nil
}

func (l *lowering) constant(c constant.Value, float bool) *value {
	var bits uint64
	if float {
		f, _ := constant.Float64Val(c)
		bits = choose(l.precision, uint64(math.Float32bits(float32(f))), math.Float64bits(f))
	} else {
		bits, _ = constant.Uint64Val(c)
		bits &= 1<<l.Bits - 1
	}
	if l.constants[bits] == nil {
		l.constants[bits] = &value{op: opConst, bits: bits}
	}
	return l.constants[bits]
}

// product returns the factors of e, if e multiplies floats at run time.
func (l *lowering) product(e ast.Expr) []ast.Expr {
	if b, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && b.Op == token.MUL && l.pkg.TypesInfo.Types[e].Value == nil {
		return []ast.Expr{b.X, b.Y}
	}
	return nil
}

func (l *lowering) binary(x ast.Expr, operator token.Token, y ast.Expr) *value {
	if operator == token.GTR {
		return l.binary(y, token.LSS, x)
	}
	ops := intOps
	if l.isFloat(x) {
		ops = floatOps
	}
	op, ok := ops[operator]
	if !ok || op == opIntMul && l.precision == double {
		l.refuse(x)
	}
	if op == opAdd && l.product(y) == nil {
		x, y = y, x
	}
	if fused, ok := fusedOps[op]; ok && l.product(y) != nil {
		return l.emit(value{op: fused, args: l.expressions(append([]ast.Expr{x}, l.product(y)...))})
	}
	args := l.expressions([]ast.Expr{x, y})
	if op == opShiftLeft || op == opShiftRight {
		if args[1].op != opConst {
			l.refuse(y)
		}
		return l.emit(value{op: op, args: args[:1], bits: args[1].bits})
	}
	return l.emit(value{op: op, args: args})
}

func (l *lowering) call(e *ast.CallExpr) []*value {
	name := types.ExprString(e.Fun)
	args := l.expressions(e.Args)
	if op, ok := intrinsics[name]; ok && len(args) <= 2 {
		return []*value{l.emit(value{op: op, args: args})}
	}
	if name == "float32" && l.precision == single && !l.isFloat(e.Args[0]) {
		return []*value{l.emit(value{op: opIntToFloat, args: args})}
	}
	takesFloat := name == "math.Float32bits" || name == "math.Float64bits"
	if slices.Contains(casts, name) && l.isFloat(e.Args[0]) == takesFloat {
		return args
	}
	f := l.functions[name]
	if f == nil {
		l.refuse(e)
	}
	caller := l.locals
	defer func() { l.locals = caller }()
	l.locals = map[types.Object]*value{}
	parameters := l.object(f.Name).Type().(*types.Signature).Params()
	for i, arg := range args {
		l.locals[parameters.At(i)] = arg
	}
	return l.block(f.Body)
}
