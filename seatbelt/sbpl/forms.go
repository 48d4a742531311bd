package sbpl

import "slices"

// addForms defines Scheme's special forms.
func (l library) addForms() {
	l["quote"] = &syntax{1, func(_ *machine, args []term, _ Position, _ *scope) value { return args[0].value }}
	l["begin"] = &syntax{0, func(m *machine, args []term, _ Position, s *scope) value { return m.sequence(args, s) }}
	l["quasiquote"] = &syntax{1, func(m *machine, args []term, _ Position, s *scope) value { return m.fill(args[0], s) }}
	l["lambda"] = &syntax{1, func(_ *machine, args []term, _ Position, s *scope) value {
		return &closure{params: args[0].value, body: args[1:], scope: s}
	}}
	l["define"] = definition(func(v value) value { return v })
	l["macro"] = macroDefinition(false)
	l["define-macro"] = macroDefinition(true)
	l["set!"] = &syntax{2, (*machine).evalSet}
	l["let"] = &syntax{1, (*machine).evalLet}
	l["let*"] = &syntax{1, (*machine).evalLetInOrder}
	l["letrec"] = l["let*"]
	l["if"] = &syntax{2, func(m *machine, args []term, _ Position, s *scope) value {
		return m.branch(m.eval(args[0], s), m.later(args[1:2], s), m.later(args[2:min(3, len(args))], s))
	}}
	l["when"] = &syntax{1, func(m *machine, args []term, _ Position, s *scope) value {
		return m.branch(m.eval(args[0], s), m.later(args[1:], s), m.later(nil, s))
	}}
	l["unless"] = &syntax{1, func(m *machine, args []term, _ Position, s *scope) value {
		return m.branch(m.eval(args[0], s), m.later(nil, s), m.later(args[1:], s))
	}}
	l["cond"] = &syntax{0, (*machine).evalCond}
	l["case"] = &syntax{1, (*machine).evalCase}
	l["and"] = junction(true)
	l["or"] = junction(false)
	l["else"] = true
}

// definition handles both (define name value) and (define (name params...) body...).
func definition(wrap func(value) value) *syntax {
	return &syntax{1, func(m *machine, args []term, _ Position, s *scope) value {
		target := args[0].value
		var v value
		if header, ok := target.(*pair); ok {
			target, v = header.head, &closure{params: header.tail, body: args[1:], scope: s}
		} else {
			v = m.sequence(args[1:min(2, len(args))], s)
		}
		name, ok := target.(symbol)
		if !ok {
			return m.fail(BadCall, args[0].at, "only a name can be defined, and this is %s", describe(target))
		}
		m.assign(s, name, wrap(v))
		return void{}
	}}
}

func macroDefinition(spread bool) *syntax {
	return definition(func(v value) value {
		if expand, ok := v.(*closure); ok {
			return &macro{expand, spread}
		}
		return &opaque{why: "this macro is not defined by a function"}
	})
}

func (m *machine) evalSet(args []term, _ Position, s *scope) value {
	name, ok := args[0].value.(symbol)
	if !ok {
		return m.fail(BadCall, args[0].at, "set! needs a name here")
	}
	m.eval(args[0], s)
	owner := s.owner(name)
	if owner == nil {
		owner = m.globals
	}
	m.assign(owner, name, m.eval(args[1], s))
	return void{}
}

// bindings splits ((name value)...) into its names and its unevaluated values.
func (m *machine) bindings(list term) (names, values []term) {
	items, proper := m.items(list.value, list.at)
	if !proper {
		m.fail(BadCall, list.at, "bindings are written ((name value) ...)")
	}
	for _, item := range items {
		parts, _ := m.items(item.value, item.at)
		if len(parts) < 2 || !is[symbol](parts[0].value) {
			m.fail(BadCall, item.at, "a binding is written (name value)")
			continue
		}
		names, values = append(names, parts[0]), append(values, parts[1])
	}
	return names, values
}

func is[T any](v value) bool {
	_, ok := v.(T)
	return ok
}

func (m *machine) evalLet(args []term, at Position, s *scope) value {
	loop, named := args[0].value.(symbol)
	if named = named && len(args) > 1; named {
		args = args[1:]
	}
	names, values := m.bindings(args[0])
	for i := range values {
		values[i].value = m.eval(values[i], s)
	}
	body := &closure{params: listOf(names, empty{}), body: args[1:], scope: s}
	if named {
		body.scope = m.newScope(s)
		body.scope.variables[loop] = body
	}
	return m.apply(body, values, at)
}

// evalLetInOrder gives each value the bindings before it, and each function all of them.
func (m *machine) evalLetInOrder(args []term, _ Position, s *scope) value {
	names, values := m.bindings(args[0])
	s = m.newScope(s)
	for i, written := range names {
		name, _ := written.value.(symbol)
		v := m.eval(values[i], s)
		if s.variables[name] != nil {
			s = m.newScope(s)
		}
		s.variables[name] = v
	}
	return m.sequence(args[1:], s)
}

func (m *machine) later(body []term, s *scope) func() value {
	return func() value { return m.sequence(body, s) }
}

// branch takes the branch that test selects, or tries both if test is opaque.
func (m *machine) branch(test value, then, otherwise func() value) value {
	if unknown, ok := test.(*opaque); ok {
		return m.perhaps(unknown, func() { then(); otherwise() })
	}
	if isFalse(test) {
		return otherwise()
	}
	return then()
}

func (m *machine) evalCond(clauses []term, _ Position, s *scope) value {
	return m.firstClause(clauses, s, func(test term) value { return m.eval(test, s) })
}

func (m *machine) evalCase(args []term, _ Position, s *scope) value {
	key := m.eval(args[0], s)
	return m.firstClause(args[1:], s, func(test term) value {
		if is[*opaque](key) {
			return key
		}
		choices, _ := m.items(test.value, test.at)
		return test.value == symbol("else") || slices.ContainsFunc(choices, func(c term) bool { return c.value == key })
	})
}

// firstClause runs the body of the first (test body...) clause whose test holds.
func (m *machine) firstClause(clauses []term, s *scope, holds func(test term) value) value {
	if len(clauses) == 0 {
		return void{}
	}
	m.descend(clauses[0].at)
	defer func() { m.depth-- }()
	parts, _ := m.items(clauses[0].value, clauses[0].at)
	if len(parts) == 0 {
		return m.fail(BadCall, clauses[0].at, "a clause is written (test result ...)")
	}
	test := holds(parts[0])
	return m.branch(test, func() value {
		switch {
		case len(parts) == 1:
			return test
		case len(parts) == 3 && parts[1].value == symbol("=>"):
			return m.apply(m.eval(parts[2], s), []term{{test, parts[0].at}}, parts[2].at)
		default:
			return m.sequence(parts[1:], s)
		}
	}, func() value { return m.firstClause(clauses[1:], s, holds) })
}

// junction makes "and", which goes on while its values are true, or "or", while they are false.
func junction(goOn bool) *syntax {
	return &syntax{0, func(m *machine, args []term, _ Position, s *scope) value {
		var result value = goOn
		for i, arg := range args {
			result = m.eval(arg, s)
			if unknown, ok := result.(*opaque); ok {
				return m.perhaps(unknown, func() { m.sequence(args[i+1:], s) })
			}
			if isFalse(result) == goOn {
				break
			}
		}
		return result
	}}
}

// fill evaluates the unquoted parts of a quasiquote template.
func (m *machine) fill(template term, s *scope) value {
	m.descend(template.at)
	defer func() { m.depth-- }()
	if inner, ok := unquoted(template.value, "unquote"); ok {
		return m.eval(term{inner, template.at}, s)
	}
	cell, ok := template.value.(*pair)
	if !ok {
		return template.value
	}
	var front []term
	if inner, ok := unquoted(cell.head, "unquote-splicing"); ok {
		spliced := m.eval(term{inner, template.at}, s)
		if is[*opaque](spliced) {
			return m.unseen(template.at, "a macro splices in a list that is not known")
		}
		front, _ = m.items(spliced, template.at)
	} else {
		front = []term{{m.fill(term{cell.head, template.at}, s), cell.at}}
	}
	return listOf(front, m.fill(term{cell.tail, template.at}, s))
}

func unquoted(v value, keyword symbol) (inner value, ok bool) {
	if cell, ok := v.(*pair); ok && cell.head == keyword {
		if operand, ok := cell.tail.(*pair); ok {
			return operand.head, true
		}
	}
	return nil, false
}
