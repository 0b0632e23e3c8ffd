; RUN: coral-sass-opt %s --passes 'function(coral-keep-counters)' | FileCheck %s

; CHECK-LABEL: @search
; CHECK: %found = phi i32 [ %i, %loop ], [ %next, %latch ]
define i32 @search(i32 %limit, i32 %key) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %square = mul i32 %i, %i
  %hit = icmp ugt i32 %square, %key
  br i1 %hit, label %done, label %latch
latch:
  %next = add i32 %i, 1
  %last = icmp eq i32 %next, %limit
  br i1 %last, label %done, label %loop
done:
  %found = phi i32 [ %i, %loop ], [ %limit, %latch ]
  ret i32 %found
}

; This loop ends where the two differ.
; CHECK-LABEL: @differs
; CHECK: %found = phi i32 [ %i, %loop ], [ %limit, %latch ]
define i32 @differs(i32 %limit, i32 %key) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %square = mul i32 %i, %i
  %hit = icmp ugt i32 %square, %key
  br i1 %hit, label %done, label %latch
latch:
  %next = add i32 %i, 1
  %last = icmp ne i32 %next, %limit
  br i1 %last, label %done, label %loop
done:
  %found = phi i32 [ %i, %loop ], [ %limit, %latch ]
  ret i32 %found
}
