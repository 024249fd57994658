# `inspect` on every kind of file, and `--json`. It follows naming.cmake in commands.cmake.

# The command must end with `status` and print JSON in which `path`, such as "a/0/b", holds `wanted`.
function(expect_json status path wanted)
  execute_process(COMMAND ${GRAFTC} ${ARGN} --json WORKING_DIRECTORY ${SCRATCH}
                  RESULT_VARIABLE got OUTPUT_VARIABLE printed ERROR_QUIET)
  string(REPLACE / ";" keys ${path})
  string(JSON found ERROR_VARIABLE problem GET "${printed}" ${keys})
  if(NOT got STREQUAL status OR problem OR NOT printed MATCHES "^{.*}\n$" OR NOT found MATCHES "${wanted}")
    list(JOIN ARGN " " words)
    message(SEND_ERROR "graftc ${words} --json\nwanted ${status} and /${wanted}/ at ${path}, got ${got}:\n${printed}")
  endif()
endfunction()

expect_json(0 methods/0/inputs/0/shape/0 "^s77$" inspect even.pt2)
expect_json(0 methods/0/guards/0 "^s77 % 2 == 0$" inspect even.pt2)
expect_json(0 operators/sub "^1$" inspect minus.graft)
expect_json(0 operators_before "^11$" compile digits.pt2 -o c.graft)
expect_json(0 notes/0 "^weights: .* in int8" compile digits.pt2 -o c.graft --weights int8)
expect_json(0 notes/0 "^== " compile digits.pt2 -o c.graft --trace)
expect_json(0 outputs/0/name "^gap$" run minus.graft --input pair/outputs.npz --repeat 1)
expect_json(0 passes/0/name "^pin-shapes$" passes)
expect_json(1 error "cannot open absent.pt2" compile absent.pt2 -o c.graft)
expect_json(2 error "did you mean --skip" compile digits.pt2 --skp cse)

# A model that is refused still shows its signature and its operators.
expect(0 "input .*float32.*aten.linear.default.*all refuse: .*load its weights"
       inspect ${archives}/refuse_meta_weights/model.pt2)
expect(0 "^decode\n.*\nencode\n.*all refuse: .*--method" inspect ${archives}/two_methods/model.pt2)
expect(1 "no method other" inspect ${archives}/two_methods/model.pt2 --method other)
expect(0 "input .*all refuse: [^\n]*call eval[^\n]*\n$" inspect ${archives}/refuse_training_dropout/model.pt2)
expect(0 "input .*all refuse" inspect ${archives}/refuse_custom_operator/model.pt2 --state-as-io)
expect(1 "truncated" inspect ${archives}/refuse_truncated/model.pt2)

# One cause is given once, with a count.
file(WRITE ${SCRATCH}/odd.graft "%a = input : float32[2]\n%b = \"odd\"(%a) : float32[2] at \"block.0\"\n"
     "%c = \"odd\"(%b) : float32[2] at \"block.1\"\noutput %c\n")
expect(1 "replace them.*\n  odd at block.0, block.1 \\(2 times\\)\n$" compile odd.graft -o c.graft)
file(WRITE ${SCRATCH}/two.graft "%a = input : float32[2]\n%b = \"odd\"(%a) {unsupported=\"no\"} : float32[2]\n"
     "%c = \"even\"(%b) {unsupported=\"no\"} : float32[2]\noutput %c\n")
expect(1 ":\n  2 operators with one cause \\(no\\): even at .*odd at [^\n]*\n$" compile two.graft -o c.graft)

set(endings)
if(WITH_CIRCLE)
  list(APPEND endings circle tflite)
  file(WRITE ${SCRATCH}/deep.graft "%a = input : float32[2,2,2,2,2,2,2]\n"
       "%b = input : float32[3,2,2,2,2,2,2]\noutput %a\noutput %b\n")
  expect(1 ":\n  input a and [0-9]+ more: onert takes at most[^\n]*\n$" compile deep.graft -o c.circle)
endif()
if(WITH_VULKAN)
  list(APPEND endings gvk)
  expect_json(0 devices/0/name "." devices)
endif()
foreach(ending IN LISTS endings)
  expect(0 "" compile even.pt2 -o even.${ending} --size-name s77=rows)
  expect(0 "input +x +float32\\[rows,3\\].*output +float32\\[rows,3\\].*size +rows +1\\.\\..*guard +rows % 2 == 0" inspect even.${ending})
  expect_json(0 methods/0/inputs/0/shape/0 "^6$" inspect even.${ending} --shape x=6x3)
  expect(1 "break the guard rows % 2 == 0" inspect even.${ending} --shape x=5x3)
  expect(1 "axis 1 of input x has size 4" inspect even.${ending} --shape x=6x4)
  expect(2 "--skip does not apply to a file that is compiled" inspect even.${ending} --skip cse)

  expect(0 "" compile digits.pt2 even.pt2 -o both.${ending})
  expect(0 "forward, also called digits\n.*\neven\n.*guard +s77 % 2.* kB of weights" inspect both.${ending})
  expect_json(0 methods/0/name "^even$" inspect both.${ending} --method even)
  expect(1 "--method picks one of forward, even" inspect both.${ending} --method odd)

  execute_process(COMMAND head -c 3000 both.${ending} OUTPUT_FILE ${SCRATCH}/cut.${ending}
                  WORKING_DIRECTORY ${SCRATCH} COMMAND_ERROR_IS_FATAL ANY)
  expect(1 "cut.${ending}: .*cut short" inspect cut.${ending})
  file(COPY_FILE ${SCRATCH}/sample.npy ${SCRATCH}/other.${ending})
  expect(1 "other.${ending}: this is n" inspect other.${ending})
endforeach()
