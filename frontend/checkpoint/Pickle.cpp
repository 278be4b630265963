// The opcodes are those of Python's pickletools, as far as protocols 2 to 5 use them for a
// dictionary of tensors.
#include "frontend/checkpoint/Pickle.h"

#include <cstring>
#include <map>

namespace heddle {
namespace {

class Unpickler {
public:
  using Value = Pickle::Value;

  Unpickler(Bytes &bytes, std::deque<Value> &values,
            const std::function<bool(std::string_view)> &allowed)
      : bytes(bytes), values(values), allowed(allowed) {}

  const Value *run() {
    for (Opcode opcode; (opcode = bytes.number<Opcode>()) != Opcode::Stop;)
      obey(opcode);
    return &top();
  }

private:
  enum class Opcode : unsigned char {
    // clang-format off
    Protocol = 0x80, Frame = 0x95, Stop = '.', Mark = '(',
    None = 'N', True = 0x88, False = 0x89, Float = 'G',
    Int1 = 'K', Int2 = 'M', Int4 = 'J', Long = 0x8a,
    String1 = 'U', String4 = 'T', Unicode1 = 0x8c, Unicode4 = 'X',
    Tuple0 = ')', Tuple1 = 0x85, Tuple2 = 0x86, Tuple3 = 0x87, Tuple = 't',
    List = ']', Append = 'a', Appends = 'e', Dictionary = '}', SetItem = 's', SetItems = 'u',
    Global = 'c', StackGlobal = 0x93, Reduce = 'R', Build = 'b', PersistentId = 'Q',
    Put1 = 'q', Put4 = 'r', Memoize = 0x94, Get1 = 'h', Get4 = 'j',
    // clang-format on
  };

  void obey(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
      // clang-format off
    case Protocol:     bytes.take(1); break;
    case Frame:        bytes.take(8); break;
    case Mark:         marks.push_back(stack.size()); break;
    case None:         push({}); break;
    case Float:        bytes.take(8); push({}); break;
    case True:         pushInteger(1); break;
    case False:        pushInteger(0); break;
    case Int1:         pushInteger(bytes.number<uint8_t>()); break;
    case Int2:         pushInteger(bytes.number<uint16_t>()); break;
    case Int4:         pushInteger(bytes.number<int32_t>()); break;
    case Long:         pushLong(bytes.take(bytes.number<uint8_t>())); break;
    case String1:
    case Unicode1:     pushText(bytes.take(bytes.number<uint8_t>())); break;
    case String4:
    case Unicode4:     pushText(bytes.take(bytes.number<uint32_t>())); break;
    case List:
    case Tuple0:       push({.kind = Value::List}); break;
    case Tuple1:       push({.kind = Value::List, .items = pop(1)}); break;
    case Tuple2:       push({.kind = Value::List, .items = pop(2)}); break;
    case Tuple3:       push({.kind = Value::List, .items = pop(3)}); break;
    case Tuple:        push({.kind = Value::List, .items = popMarked()}); break;
    case Dictionary:   push({.kind = Value::Dictionary}); break;
    case Reduce:       push({.kind = Value::Call, .items = pop(2)}); break;
    case PersistentId: push({.kind = Value::Persistent, .items = pop(1)}); break;
    case Global:       pushText(bytes.line()); pushText(bytes.line()); pushGlobal(pop(2)); break;
    case StackGlobal:  pushGlobal(pop(2)); break;
    case Append:       extend(&Value::items, pop(1)); break;
    case Appends:      extend(&Value::items, popMarked()); break;
    case SetItem:      extend(&Value::entries, pop(2)); break;
    case SetItems:     extend(&Value::entries, popMarked()); break;
    case Build:        pop(1); break; // An object's attributes, such as a state's `_metadata`.
    case Put1:         remember(bytes.number<uint8_t>()); break;
    case Put4:         remember(bytes.number<uint32_t>()); break;
    case Memoize:      remember(memo.size()); break;
    case Get1:         recall(bytes.number<uint8_t>()); break;
    case Get4:         recall(bytes.number<uint32_t>()); break;
    // clang-format on
    default:
      throw Error("it is corrupt, or holds more than tensors: its pickle has the opcode {:#04x}",
                  static_cast<int>(opcode));
    }
  }

  using Values = std::vector<const Value *>;

  static void require(bool holds) {
    if (!holds)
      throw Error("it is corrupt: its pickle uses a value that it never gave");
  }

  void push(Value value) { stack.push_back(&values.emplace_back(std::move(value))); }

  void pushInteger(int64_t integer) { push({.kind = Value::Integer, .integer = integer}); }

  /// Little-endian, in two's complement.
  void pushLong(std::string_view digits) {
    if (digits.size() > sizeof(int64_t))
      return push({});
    int64_t integer = !digits.empty() && (digits.back() & 0x80) ? -1 : 0;
    std::memcpy(&integer, digits.data(), digits.size());
    pushInteger(integer);
  }

  void pushText(std::string_view text) { push({.kind = Value::Text, .text = std::string(text)}); }

  void pushGlobal(const Values &names) {
    std::string global = fmt::format("{}.{}", names[0]->text, names[1]->text);
    if (!allowed(global))
      throw Error("its pickle names the global {:?}, which plain tensors do not need; heddle runs "
                  "no code from a checkpoint",
                  global.substr(0, 100));
    push({.kind = Value::Global, .text = std::move(global)});
  }

  Value &top() {
    require(!stack.empty());
    return *stack.back();
  }

  Values pop(size_t count) {
    require(count <= stack.size());
    Values popped(stack.end() - count, stack.end());
    stack.resize(stack.size() - count);
    return popped;
  }

  Values popMarked() {
    require(!marks.empty() && marks.back() <= stack.size());
    const size_t count = stack.size() - marks.back();
    marks.pop_back();
    return pop(count);
  }

  void extend(Values Value::*member, const Values &more) {
    require(member == &Value::items ? top().kind == Value::List : more.size() % 2 == 0);
    Values &all = top().*member;
    all.insert(all.end(), more.begin(), more.end());
  }

  void remember(uint32_t key) { memo[key] = &top(); }

  void recall(uint32_t key) {
    require(memo.contains(key));
    stack.push_back(memo[key]);
  }

  Bytes &bytes;
  std::deque<Value> &values;
  const std::function<bool(std::string_view)> &allowed;
  std::vector<Value *> stack;
  std::vector<size_t> marks;
  std::map<uint32_t, Value *> memo;
};

} // namespace

Pickle::Pickle(Bytes &bytes, const std::function<bool(std::string_view)> &allowed)
    : result(Unpickler(bytes, values, allowed).run()) {}

} // namespace heddle
