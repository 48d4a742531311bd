package rules

import (
	"errors"

	"go.starlark.net/starlark"
)

// The limits on running one file, far above what real files need.
const (
	// MaxTokens bounds the words, strings and signs of a file, and so what compiling it costs.
	MaxTokens = 500_000
	// MaxSteps bounds the interpreter's instructions.
	MaxSteps = 1 << 20
	// MaxWork bounds the bytes and elements that operators and functions handle, and so the memory.
	MaxWork = 8 << 20
	// maxCallDepth is Codex's own.
	maxCallDepth = 50
)

// The names of the budget's functions, which no file can spell.
const (
	meterValue   = "<value>"
	meterLeft    = "<left>"
	meterProduct = "<product>"
	meterCall    = "<call>"
)

var (
	errTooLarge = errors.New("it builds more data than the limit")
	errTooDeep  = errors.New("its functions call each other too deeply")
)

// budget charges an operation before it runs. The interpreter counts steps, but one step can
// repeat a string a billion times.
type budget struct {
	left int
	// operands are the left sides of the products being evaluated.
	operands []starlark.Value
}

func (b *budget) charge(amount int) error {
	if b.left -= amount; b.left < 0 {
		return errTooLarge
	}
	return nil
}

// weigh returns the size of values with everything in them, or more than is left.
func (b *budget) weigh(values ...starlark.Value) int {
	total := 0
	for _, value := range values {
		b.addWeight(value, &total, 0)
	}
	return total
}

func (b *budget) addWeight(value starlark.Value, total *int, depth int) {
	const slot = 16
	*total += slot
	switch value := value.(type) {
	case starlark.String, starlark.Bytes:
		*total += starlark.Len(value)
	case starlark.Int:
		if _, small := value.Int64(); !small {
			*total += value.BigInt().BitLen()
		}
	case starlark.Iterable:
		if depth == MaxDepth {
			*total += MaxWork
		}
		mapping, _ := value.(starlark.Mapping)
		for element := range starlark.Elements(value) {
			if *total > b.left {
				return
			}
			b.addWeight(element, total, depth+1)
			if mapping != nil {
				member, _, _ := mapping.Get(element)
				b.addWeight(member, total, depth+1)
			}
		}
	}
}

// product is the size of x * y or x % y.
func (b *budget) product(x, y starlark.Value) int {
	if _, isNumber := x.(starlark.Int); isNumber {
		x, y = y, x
	}
	_, bothNumbers := x.(starlark.Int)
	if count, err := starlark.AsInt32(y); err == nil && !bothNumbers {
		return b.weigh(x) * max(count, 1)
	}
	if template, ok := x.(starlark.String); ok {
		return len(template) + fields(string(template))*b.weigh(y)
	}
	return b.weigh(x, y)
}

// fields is the most times that a template can repeat an argument.
func fields(template string) int {
	count := 1
	for _, c := range []byte(template) {
		if c == '%' || c == '{' {
			count++
		}
	}
	return count
}

func (b *budget) builtins(into starlark.StringDict) {
	add := func(name string, check func(*starlark.Thread, starlark.Tuple) (starlark.Value, error)) {
		into[name] = starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			return check(thread, args)
		})
	}
	add(meterValue, func(_ *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
		return args[len(args)-1], b.charge(b.weigh(args...))
	})
	add(meterLeft, func(_ *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
		b.operands = append(b.operands, args[0])
		return args[0], nil
	})
	add(meterProduct, func(_ *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
		x, y := b.operands[len(b.operands)-1], args[len(args)-1]
		b.operands = b.operands[:len(b.operands)-1]
		return y, b.charge(b.product(x, y))
	})
	add(meterCall, func(thread *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
		if thread.CallStackDepth() > maxCallDepth {
			return nil, errTooDeep
		}
		return b.metered(args[0]), nil
	})
}

// metered makes a built-in function pay for its arguments and its result.
func (b *budget) metered(value starlark.Value) starlark.Value {
	builtin, ok := value.(*starlark.Builtin)
	if !ok {
		return value
	}
	return starlark.NewBuiltin(builtin.Name(), func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		weight := b.weigh(args...)
		for _, pair := range named {
			weight += b.weigh(pair[1])
			pair[1] = b.metered(pair[1]) // as in key=str
		}
		if err := b.charge(b.costOfCall(builtin, weight)); err != nil {
			return nil, err
		}
		result, err := builtin.CallInternal(thread, args, named)
		if err != nil {
			return nil, err
		}
		return result, b.charge(b.weigh(result))
	})
}

func (b *budget) costOfCall(builtin *starlark.Builtin, arguments int) int {
	receiver := builtin.Receiver()
	template, _ := receiver.(starlark.String)
	switch builtin.Name() {
	case "append", "extend", "get":
		return arguments
	case "format":
		return len(template) + fields(string(template))*arguments
	case "join", "replace":
		return (len(template) + 1) * arguments
	}
	return b.weigh(receiver) + arguments
}
