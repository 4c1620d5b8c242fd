// Every atomic is a relaxed operation between the fences that its order asks for.
#include "builtins.h"

#define RELAXED __ATOMIC_RELAXED

// OpenCL 1.x: atomic_add and atom_add. Volatile is cast away, since LLVM infers no address space through it.

#define LEGACY_UPDATE(prefix, T, name) \
  BUILTIN T prefix##name(volatile T* object, T operand) { return __atomic_fetch_##name((T*)object, operand, RELAXED); }

#define LEGACY_ATOMICS(prefix, T)                                                                                 \
  LEGACY_UPDATE(prefix, T, add)                                                                                   \
  LEGACY_UPDATE(prefix, T, sub)                                                                                   \
  LEGACY_UPDATE(prefix, T, min)                                                                                   \
  LEGACY_UPDATE(prefix, T, max)                                                                                   \
  LEGACY_UPDATE(prefix, T, and)                                                                                   \
  LEGACY_UPDATE(prefix, T, or)                                                                                    \
  LEGACY_UPDATE(prefix, T, xor)                                                                                   \
  BUILTIN T prefix##inc(volatile T* object) { return __atomic_fetch_add((T*)object, 1, RELAXED); }                \
  BUILTIN T prefix##dec(volatile T* object) { return __atomic_fetch_sub((T*)object, 1, RELAXED); }                \
  BUILTIN T prefix##xchg(volatile T* object, T value) { return __atomic_exchange_n((T*)object, value, RELAXED); } \
  BUILTIN T prefix##cmpxchg(volatile T* object, T expected, T value) {                                            \
    __atomic_compare_exchange_n((T*)object, &expected, value, false, RELAXED, RELAXED);                           \
    return expected;                                                                                              \
  }
#define ATOM_ATOMICS(T) LEGACY_ATOMICS(atom_, T)
FOR_LARGE_INTEGERS(ATOM_ATOMICS)
LEGACY_ATOMICS(atomic_, int)
LEGACY_ATOMICS(atomic_, uint)

BUILTIN float atomic_xchg(volatile float* object, float value) {
  return as_float(atomic_xchg((volatile int*)object, as_int(value)));
}

// C11.

HELPER void before(memory_order order, memory_scope scope, bool isUpdate) {
  if (order == memory_order_relaxed || order == memory_order_acquire) return;
  __cruller_fence(isUpdate && __cruller_updates_are_fences() ? memory_order_release : order, scope);
}

HELPER void after(memory_order order, memory_scope scope) {
  if (order != memory_order_relaxed && order != memory_order_release) __cruller_fence(memory_order_acquire, scope);
}

#define LIST(...) __VA_ARGS__

// The forms that leave out the scope, or the order too.
#define SHORT_FORMS(R, name, parameters, arguments)                     \
  BUILTIN R name##_explicit(LIST parameters, memory_order order) {      \
    return name##_explicit(LIST arguments, order, memory_scope_device); \
  }                                                                     \
  BUILTIN R name(LIST parameters) { return name##_explicit(LIST arguments, memory_order_seq_cst); }

#define UPDATE(T, O, name, operation)                                                                         \
  BUILTIN T name##_explicit(volatile atomic_##T* object, O operand, memory_order order, memory_scope scope) { \
    before(order, scope, true);                                                                               \
    const T old = operation;                                                                                  \
    after(order, scope);                                                                                      \
    return old;                                                                                               \
  }                                                                                                           \
  SHORT_FORMS(T, name, (volatile atomic_##T * object, O operand), (object, operand))

#define FETCH(T, O, name) UPDATE(T, O, atomic_fetch_##name, __atomic_fetch_##name((T*)object, (T)operand, RELAXED))

#define COMPARE_EXCHANGE(T, Bits, name)                                                                           \
  BUILTIN bool name##_explicit(volatile atomic_##T* object, T* expected, T desired, memory_order success,         \
                               memory_order failure, memory_scope scope) {                                        \
    before(success, scope, true);                                                                                 \
    const bool exchanged =                                                                                        \
        __atomic_compare_exchange_n((Bits*)object, (Bits*)expected, as_##Bits(desired), false, RELAXED, RELAXED); \
    after(failure == memory_order_relaxed ? success : failure, scope);                                            \
    return exchanged;                                                                                             \
  }                                                                                                               \
  BUILTIN bool name##_explicit(volatile atomic_##T* object, T* expected, T desired, memory_order success,         \
                               memory_order failure) {                                                            \
    return name##_explicit(object, expected, desired, success, failure, memory_scope_device);                     \
  }                                                                                                               \
  BUILTIN bool name(volatile atomic_##T* object, T* expected, T desired) {                                        \
    return name##_explicit(object, expected, desired, memory_order_seq_cst, memory_order_seq_cst);                \
  }

#define ACCESSES(T, Bits)                                                                                            \
  BUILTIN void atomic_init(volatile atomic_##T* object, T value) { *(T*)object = value; }                            \
  BUILTIN T atomic_load_explicit(volatile atomic_##T* object, memory_order order, memory_scope scope) {              \
    if (order == memory_order_seq_cst) before(order, scope, false);                                                  \
    const T value = as_##T(__atomic_load_n((Bits*)object, RELAXED));                                                 \
    after(order, scope);                                                                                             \
    return value;                                                                                                    \
  }                                                                                                                  \
  SHORT_FORMS(T, atomic_load, (volatile atomic_##T * object), (object))                                              \
  BUILTIN void atomic_store_explicit(volatile atomic_##T* object, T value, memory_order order, memory_scope scope) { \
    before(order, scope, false);                                                                                     \
    __atomic_store_n((Bits*)object, as_##Bits(value), RELAXED);                                                      \
  }                                                                                                                  \
  SHORT_FORMS(void, atomic_store, (volatile atomic_##T * object, T value), (object, value))                          \
  UPDATE(T, T, atomic_exchange, as_##T(__atomic_exchange_n((Bits*)object, as_##Bits(operand), RELAXED)))             \
  COMPARE_EXCHANGE(T, Bits, atomic_compare_exchange_strong)                                                          \
  COMPARE_EXCHANGE(T, Bits, atomic_compare_exchange_weak)

#define ARITHMETIC(T, O) \
  FETCH(T, O, add)       \
  FETCH(T, O, sub)       \
  FETCH(T, O, min)       \
  FETCH(T, O, max)
#define BITWISE(T, O) \
  FETCH(T, O, and)    \
  FETCH(T, O, or)     \
  FETCH(T, O, xor)
#define INTEGER_ATOMICS(T) \
  ACCESSES(T, T)           \
  ARITHMETIC(T, T)         \
  BITWISE(T, T)
FOR_LARGE_INTEGERS(INTEGER_ATOMICS)

// A GPU's addition flushes subnormals to zero. They can only matter beside a tiny operand.
HELPER float fetch_sum(float* object, float operand) {
  if (!__cruller_atomic_addition_flushes() || __builtin_fabsf(operand) >= 0x1p-101f)
    return __atomic_fetch_add(object, operand, RELAXED);
  uint old = __atomic_load_n((uint*)object, RELAXED), sum;
  do {
    sum = as_uint(as_float(old) + operand);
  } while (sum != old && !__atomic_compare_exchange_n((uint*)object, &old, sum, false, RELAXED, RELAXED));
  return as_float(old);
}
HELPER double fetch_sum(double* object, double operand) { return __atomic_fetch_add(object, operand, RELAXED); }

// Hardware adds floats atomically, but does not subtract them.
#define FLOAT_ATOMICS(T, Bits)                                    \
  ACCESSES(T, Bits)                                               \
  UPDATE(T, T, atomic_fetch_add, fetch_sum((T*)object, operand))  \
  UPDATE(T, T, atomic_fetch_sub, fetch_sum((T*)object, -operand)) \
  FETCH(T, T, min)                                                \
  FETCH(T, T, max)
FLOAT_ATOMICS(float, uint)
FLOAT_ATOMICS(double, ulong)

// atomic_uintptr_t and atomic_intptr_t also take each other's operands.
ARITHMETIC(ulong, long)
BITWISE(ulong, long)
ARITHMETIC(long, ulong)
BITWISE(long, ulong)

BUILTIN bool atomic_flag_test_and_set_explicit(volatile atomic_flag* flag, memory_order order, memory_scope scope) {
  return atomic_exchange_explicit(flag, 1, order, scope);
}
SHORT_FORMS(bool, atomic_flag_test_and_set, (volatile atomic_flag * flag), (flag))

BUILTIN void atomic_flag_clear_explicit(volatile atomic_flag* flag, memory_order order, memory_scope scope) {
  atomic_store_explicit(flag, 0, order, scope);
}
SHORT_FORMS(void, atomic_flag_clear, (volatile atomic_flag * flag), (flag))
