// Reads and writes combinational circuits in ASCII AIGER. A literal is twice a variable's number,
// plus one if it is inverted, and variable 0 is low.
#pragma once
#include "circuit.hpp"

#include <boost/graph/topological_sort.hpp>
#include <istream>

namespace logic {

class aiger_reader {
public:
  explicit aiger_reader(std::istream& in) : in_(in) {}

  /// The names and comments after the gates become the attribute "symbols".
  circuit read() && {
    if (std::string format; !(in_ >> format) || format != "aag")
      fail("this is not ASCII AIGER, which starts with 'aag'");
    number();
    const std::size_t inputs = number();
    const std::size_t latches = number();
    const std::size_t outputs = number();
    const std::size_t gates = number();
    if (std::string more;
        latches > 0 || (getline(in_, more) && more.find_first_not_of(" \r") != more.npos))
      fail("only combinational circuits are read; this one has latches or properties");
    if (gates > limits::nodes)
      fail("there are more than ", limits::nodes, " gates");

    define(0, circuit_.add(low_op{}));
    for (std::size_t i = 0; i < inputs; ++i)
      define(number(), circuit_.input(message("i", i), wire::bit));
    const std::vector<std::size_t> results = numbers(outputs);
    add_gates(numbers(3 * gates));
    for (const std::size_t result : results)
      circuit_.output("", literal(result));
    getline(in_ >> std::ws, circuit_.attributes["symbols"], '\0');
    circuit_.compact();
    return std::move(circuit_);
  }

private:
  std::size_t number() {
    std::size_t next = 0;
    if (!(in_ >> next))
      fail("a number is missing");
    return next;
  }

  std::vector<std::size_t> numbers(std::size_t count) {
    std::vector<std::size_t> all;
    while (all.size() < count)
      all.push_back(number());
    return all;
  }

  /// Three literals a gate: its result and its operands. Gates may come in any order.
  void add_gates(const std::vector<std::size_t>& rows) {
    std::map<std::size_t, std::size_t> gate_of;
    for (std::size_t i = 0; i < rows.size(); i += 3)
      gate_of[rows[i] / 2] = i / 3;
    boost::adjacency_list<> needs(rows.size() / 3);
    for (std::size_t i = 0; i < rows.size(); ++i)
      if (const auto operand = gate_of.find(rows[i] / 2); i % 3 != 0 && operand != gate_of.end())
        add_edge(i / 3, operand->second, needs);
    std::vector<std::size_t> order;
    try {
      boost::topological_sort(needs, std::back_inserter(order));
    } catch (const boost::not_a_dag&) {
      fail("the gates form a cycle");
    }
    for (const std::size_t gate : order) {
      circuit_.set_origin({message("gate ", rows[3 * gate])});
      const values operands{literal(rows[3 * gate + 1]), literal(rows[3 * gate + 2])};
      define(rows[3 * gate], circuit_.add(and_op{}, operands));
    }
    circuit_.set_origin({});
  }

  void define(std::size_t code, value v) {
    if (code % 2 != 0 || !variables_.emplace(code / 2, v).second)
      fail("the literal ", code, " is inverted, or defined twice");
  }

  value literal(std::size_t code) {
    const auto found = variables_.find(code / 2);
    if (found == variables_.end())
      fail("the literal ", code, " is not defined");
    return code % 2 == 0 ? found->second : circuit_.add(not_op{}, found->second);
  }

  std::istream& in_;
  circuit circuit_;
  std::map<std::size_t, value> variables_;
};

struct aiger_backend {
  using domain = gates;
  using needs = list<>;

  void emit(const graph_module<gates>& m, const byte_sink& out) const {
    const circuit& c = m.function();
    std::vector<std::size_t> literals(c.size());
    const auto operand = [&](node_id n, int i) { return literals[index_of(c.operand(n, i))]; };
    std::size_t variables = 0;
    std::string ports;
    std::string rows;
    for (const node_id n : c.schedule()) {
      std::size_t& own = literals[index_of(n)];
      if (c.is<input_op<gates>>(n))
        ports += message(own = 2 * ++variables, "\n");
      else if (c.is<and_op>(n))
        rows += message(own = 2 * ++variables, " ", operand(n, 0), " ", operand(n, 1), "\n");
      else if (c.is<not_op>(n))
        own = operand(n, 0) ^ 1;
      else if (c.is<output_op>(n))
        ports += message(operand(n, 0), "\n");
    }
    const std::size_t inputs = c.inputs().size();
    const auto symbols = c.attributes.find("symbols");
    out(bytes_of(message("aag ", variables, " ", inputs, " 0 ", c.outputs().size(), " ",
                         variables - inputs, "\n", ports, rows,
                         symbols == c.attributes.end() ? "" : symbols->second)));
  }
};

} // namespace logic
