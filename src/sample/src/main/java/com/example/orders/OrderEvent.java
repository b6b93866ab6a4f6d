package com.example.orders;

/** A message's body, such as {@code {"step": 2}}. */
record OrderEvent(int step) {}
