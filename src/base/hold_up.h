#pragma once

namespace tailrace {

/// How many immediate subscribers this thread runs or has locked. Changes to a store wait for
/// those, and a recording's writer may be making one, so the thread must wait for neither.
inline constinit thread_local int held_up_subscribers = 0;

}  // namespace tailrace
