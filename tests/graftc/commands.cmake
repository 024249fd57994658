# Runs GRAFTC as a user would, in the empty folder SCRATCH. PLANTED is a graftc with a wrong rule.
list(PREPEND GRAFTC ${EMULATOR})
list(PREPEND PLANTED ${EMULATOR})
file(REMOVE_RECURSE ${SCRATCH})
file(MAKE_DIRECTORY ${SCRATCH})
set(digits ${CMAKE_CURRENT_LIST_DIR}/../../examples/digits)
file(COPY ${digits}/digits.pt2 ${digits}/sample.npy DESTINATION ${SCRATCH})

# The command must end with `status` and print something that matches `pattern`: to standard output
# if it succeeds, and else to standard error.
function(expect status pattern)
  execute_process(COMMAND ${GRAFTC} ${ARGN} WORKING_DIRECTORY ${SCRATCH}
                  RESULT_VARIABLE got OUTPUT_VARIABLE printed ERROR_VARIABLE complaint)
  if(NOT status EQUAL 0)
    set(printed "${complaint}")
  endif()
  if(NOT got STREQUAL status OR NOT printed MATCHES "${pattern}")
    list(JOIN ARGN " " words)
    message(SEND_ERROR "graftc ${words}\nwanted ${status} and /${pattern}/, got ${got}:\n"
                       "${printed}${complaint}")
  endif()
endfunction()

function(expect_on_full_disk)
  set(GRAFTC sh -c "ulimit -f 1 && exec \"$0\" \"$@\"" ${GRAFTC})
  expect(${ARGN})
endfunction()

function(expect_same_files a b)
  file(SHA256 ${SCRATCH}/${a} first)
  file(SHA256 ${SCRATCH}/${b} second)
  if(NOT first STREQUAL second)
    message(SEND_ERROR "${a} and ${b} differ")
  endif()
endfunction()

# Help, and bad usage.
expect(0 "Commands:.*compile.*Examples:" --help)
expect(0 "--repeat N" run -h)
expect(0 "^graftc [0-9]+\\.[0-9]+\\.[0-9]+\n$" --version)
expect(2 "Commands:")
expect(2 "did you mean compile" compyle)
expect(2 "did you mean --skip" compile digits.pt2 -o a.graft --skp cse)
expect(2 "did you mean fold-batch-norm" compile digits.pt2 -o a.graft --skip fold-batchnorm)
expect(2 "MODEL is required" run)
expect(2 "needs --output" compile digits.pt2)
expect(2 "--output needs a value" compile digits.pt2 -o)
expect(2 "given twice" compile digits.pt2 -o a.graft -o b.graft)
expect(2 "not expected: sample.npy" run digits.pt2 sample.npy)
expect(2 "not expected: in.npz.*--input in.npz" run a.gvk in.npz)
expect(2 "must end in one of .graft" compile digits.pt2 -o a.onnx)
expect(2 "run does not take --skip" run digits.pt2 --skip cse)
expect(2 "--profile does not apply to a.graft" compile digits.pt2 -o a.graft --profile full)
expect(2 "an integer from 1 on" run digits.pt2 --repeat 0)
expect(0 "--input FILE .*repeatable" help run)
expect(2 "b.npy; give a flag before each.*'graftc run --help'" run digits.pt2 --input a.npy b.npy)
expect(2 "Usage: graftc compile MODEL -o OUT" compile digits.pt2 a.graft)
expect(2 "--preserve needs a value" compile digits.pt2 -o a.graft --preserve --verify)
expect(2 "--method needs a value" compile digits.pt2 -o a.graft --method=)
expect(2 "--timings does not apply to digits.pt2" run digits.pt2 --timings)
expect(2 "--tolerance takes a number" compile absent.pt2 -o a.graft --verify --tolerance x)
expect(2 "--method needs a value" compile --method= digits.pt2 -o a.graft)
expect(2 "--method needs a value" compile digits.pt2 -o a.graft --method -q)
expect(2 "did you mean --skip" compile digits.pt2 -o a.graft --skp=cse)
expect(2 "quiet" compile digits.pt2 -o a.graft --quiet=no)
expect(2 "command is required" --quiet)
expect(0 "^graftc [0-9]" version)

# Flags may come first, a value may look like a flag, and only lists are cut at commas.
expect(0 "^$" -q -o=first,a.graft --skip cse,dce compile digits.pt2 -q)
expect(0 "^-a.graft: " opt first,a.graft -o -a.graft)
expect(1 "no function '--run'" run first,a.graft --method=--run)
expect(1 "cannot open a,b.npy" run first,a.graft --input a,b.npy)

# Compiling gives the same bytes each time, and text reads back as it was.
expect(0 "^a.graft: [0-9]+ -> [0-9]+ operators, .* kB, .* s\n$" compile digits.pt2 -o a.graft)
expect(0 "^$" compile digits.pt2 --output=b.graft --quiet)
expect_same_files(a.graft b.graft)
expect(0 "b.graft" opt b.graft -o b.graft)
expect_same_files(a.graft b.graft)

# An ending counts in any case.
expect(0 "" compile digits.pt2 -o upper.GRAFT)
expect(0 "" opt upper.GRAFT -o mixed.Graft)
expect_same_files(a.graft mixed.Graft)
expect(2 "--profile does not apply to a.GRAFT" compile digits.pt2 -o a.GRAFT --profile full)

# A name may hold any character.
expect(0 "^名前 é.graft: " compile digits.pt2 -o "名前 é.graft")
expect_same_files(a.graft "名前 é.graft")
expect(0 "^output_0" run "名前 é.graft" --input sample.npy)

# A model may come through a pipe, which can be read only once.
function(expect_with_pipe model)
  set(GRAFTC sh -c "cat ${model} | \"$0\" \"$@\"" ${GRAFTC})
  expect(${ARGN})
endfunction()
if(NOT ON_WINDOWS)
  expect_with_pipe(digits.pt2 0 "verified\n$"
                   compile /dev/stdin -o c.graft --verify --preserve 0.weight --state-as-io)
  expect_with_pipe(a.graft 0 "verified\n$" opt /dev/stdin -o c.graft --verify --input sample.npy)
endif()

# Passes by name.
expect(0 "\nremove-redundant-permute +[A-Z].*\n  compose-permutes " passes)
expect(0 "" opt digits.pt2 --passes remove-mutation,freeze --passes dce -o frozen.graft)
expect(0 "batch_norm" inspect frozen.graft)
expect(0 "" compile digits.pt2 --skip fold-batch-norm -o kept.graft)
expect(0 "batch_norm" inspect kept.graft)
expect(1 "skipped pass remove-mutation" compile digits.pt2 --skip remove-mutation -o c.graft)

# Looking into the passes.
expect(0 "^compose-permutes \\(remove-redundant-permute\\): permute.*\nfired 0 times"
       compile digits.pt2 -o c.graft --explain compose-permutes)
expect(0 "missed at .*reshape.*the guard" compile digits.pt2 -o c.graft --explain drop-reshape)
expect(2 "did you mean compose-permutes" compile digits.pt2 -o c.graft --explain compose-permute)
expect(0 "== fold-batch-norm: .*\n- %[0-9]+ = batch_norm.*\n\\+ %[0-9]+ = conv"
       compile digits.pt2 -o c.graft --trace)
expect(0 "runs +changed +pass.*tried +fired +rule.*\\(fold-batch-norm\\)"
       compile digits.pt2 -o c.graft --stats)

# Verifying.
expect(0 "verified\n$" compile digits.pt2 -o c.graft --verify)
expect(0 "verified\n$" opt a.graft -o c.graft --passes cse --verify --input sample.npy)
expect(1 "needs --input" compile a.graft -o c.graft --verify)
expect(1 "fold-batch-norm.*changes the results" compile digits.pt2 -o c.graft --verify --tolerance 0)
expect(2 "only with --verify" compile digits.pt2 -o c.graft --input sample.npy)
function(expect_of_planted)
  set(GRAFTC ${PLANTED})
  expect(${ARGN})
endfunction()
expect_of_planted(1 "the rule drop-clamp \\(planted\\), on clamp at 2,.*in output 0.*= conv.*- %[0-9]+ = clamp.* is now %"
                  compile digits.pt2 -o b.graft --verify)
expect_same_files(a.graft b.graft)
include(${CMAKE_CURRENT_LIST_DIR}/reducing.cmake)

# A preserved weight becomes an input.
expect(0 "verified\n$" compile digits.pt2 -o c.graft --preserve 0.weight --state-as-io --verify)
expect(0 "input +0.weight " inspect c.graft)
expect(0 "verified\n$"
       compile digits.pt2 -o c.graft --preserve 0.weight --state-as-io --channels-last-io --verify)
expect(1 "'absent' is to be preserved" compile digits.pt2 -o c.graft --preserve absent --state-as-io)

if(WITH_CIRCLE)
  expect(2 "native not in {onert,full}" compile absent.pt2 -o a.circle --profile native)
  expect(0 "verified\n$" compile digits.pt2 -o a.circle --preserve 0.weight --state-as-io --verify)

  # --shape is named if it cures the refusal, and not otherwise.
  file(WRITE ${SCRATCH}/steps.graft "let n = 1..64\nfunction forward {\n%x = input : float32[n]\n"
       "%test = input : bool[]\n%rest = slice(%x) {axis=0, start=1, length=n - 1, step=1}\n"
       "%y = cond(%test, %rest) {on_true=@wave, on_false=@wave, results=[float32[n - 1]]}\n"
       "output %y\n}\nfunction wave {\nattribute branch = \"true\"\n%x = input : float32[n - 1]\n"
       "%y = sin(%x)\noutput %y\n}\n")
  file(WRITE ${SCRATCH}/wide.graft
       "let n = 1..64\nfunction forward {\n%x = input : float64[n]\noutput %x\n}\n")
  expect(1 "as in --shape x=8\n$" compile steps.graft -o a.circle)
  expect(0 "\\.circle +refuses.*--shape x=8" inspect steps.graft)
  expect(0 "" compile steps.graft -o a.circle --shape x=8)
  expect(1 "has no float64 tensors; use float32 there\n$" compile wide.graft -o a.circle)
  file(WRITE ${SCRATCH}/sized.graft
       "let n = 1..64\nfunction forward {\n%x = input : float32[n,2,2,2,2,2,2]\noutput %x\n}\n")
  expect(1 "takes at most [^F]*$" compile sized.graft -o a.circle)

  expect(0 "" compile digits.pt2 -o upper.CIRCLE --profile full)
  expect(1 "compiled already.*graftc.load" run upper.CIRCLE)

  file(COPY ${CMAKE_CURRENT_LIST_DIR}/../archives/dynamic_batch_of_one/model.pt2 DESTINATION ${SCRATCH})
  expect(0 "^The file cannot check these sizes[^T]*a.circle: .*verified\n$"
         compile model.pt2 -o a.circle --verify)
endif()

# Running and inspecting.
expect(0 "^output_0: float32" run digits.pt2 --input sample.npy --output-dir new/folder)
expect(0 "\nmedian_ms [0-9.]+\n$" run a.graft --input sample.npy --repeat 2)
expect(0 "input .*float32.*output .*operators, .* of weights.*\\.graft +accepts" inspect digits.pt2)
expect(0 "^digraph" inspect a.graft --dot)

include(${CMAKE_CURRENT_LIST_DIR}/naming.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/inspecting.cmake)

# Refusals name their cause, and leave an earlier output as it was.
file(WRITE ${SCRATCH}/typo.graft "%x = input : float32[2]\n%y = exp(%z)\noutput %y\n")
file(WRITE ${SCRATCH}/unknown.graft
     "%x = input : float32[2]\n%y = \"odd\\x1b\"(%x) : float32[2] at \"block.0\"\noutput %y\n")
expect(1 "cannot open absent.pt2" compile absent.pt2 -o b.graft)
expect(1 "sample.npy: " compile sample.npy -o b.graft)
expect(1 "typo.graft: line 2, column 10" compile typo.graft -o b.graft)
expect(1 "odd\\\\x1b.*at block.0" compile unknown.graft -o b.graft)
expect_same_files(a.graft b.graft)
expect(0 "all refuse: .*block.0" inspect unknown.graft)
file(WRITE ${SCRATCH}/names.graft "%x = input \"a\\x0ab\\xc2\\x9b\" : float32[2]\noutput %x\n")
expect(0 "input +a\\\\x0ab\\\\xc2\\\\x9b " inspect names.graft)
expect(1 "absent/a.graft" compile digits.pt2 -o absent/a.graft)
expect(1 "no function 'other'" run a.graft --method other)
expect(1 "takes 1 input .*but got 0" run digits.pt2)
expect(1 "but the model expects float32" run digits.pt2 --input new/folder/output_0.npy)
expect(1 "a.graft: this is not a .npy file" run digits.pt2 --input a.graft)

# So do a full disk, and an output that is also the input.
expect_on_full_disk(1 "cannot write b.graft" compile digits.pt2 -o b.graft)
expect_on_full_disk(1 "cannot write b.graft" opt b.graft -o b.graft)
expect_same_files(a.graft b.graft)

# One changed byte of a weight is found by its checksum.
file(COPY_FILE ${SCRATCH}/digits.pt2 ${SCRATCH}/damaged.pt2)
execute_process(COMMAND sh -c "printf x | dd of=damaged.pt2 bs=1 seek=30000 conv=notrunc"
                WORKING_DIRECTORY ${SCRATCH} ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
expect(1 "weight_6 is damaged: its checksum is wrong" compile damaged.pt2 -o b.graft --verify)

# Weights, and several archives. tests/conformance/judge_options.py judges the results.
expect(2 "--weights.*int3" compile digits.pt2 -o a.graft --weights int3)
expect(2 "--calibrate needs --weights" compile digits.pt2 -o a.graft --calibrate .)
expect(2 "needs --weights int4 or int8" compile digits.pt2 -o a.graft --weights fp16 --calibrate .)
expect(2 "--initial-state needs --state-as-io" compile digits.pt2 -o a.graft --initial-state first)
expect(1 "folder of .npz files.*absent" compile digits.pt2 -o a.graft --weights int4 --calibrate absent)
expect(1 "no layer is called 'absent'" compile digits.pt2 -o a.graft --weights int8 --keep-float absent)
expect(1 "--integer-io needs a model that quantises" compile digits.pt2 -o a.graft --integer-io)
expect(0 "in int8.*error: 0\\.[0-9]+%.*verified" compile digits.pt2 -o a.graft --weights int8 --verify)
expect(2 "two archives would be the method digits" compile digits.pt2 ./digits.pt2 -o a.graft)
file(COPY_FILE ${SCRATCH}/digits.pt2 ${SCRATCH}/again.pt2)
expect(2 "did you mean again" compile digits.pt2 again.pt2 -o a.graft --method agin)
expect(0 "a.graft" compile digits.pt2 again.pt2 -o a.graft)
foreach(method forward digits again)
  expect(0 "output_0" run a.graft --method ${method} --input sample.npy)
endforeach()

# A device's description.
if(WITH_VULKAN)
  expect(0 "^$" devices -o here.json)
  expect(0 "a.gvk" compile digits.pt2 -o a.gvk --profile native)
  expect(0 "b.gvk" compile digits.pt2 -o b.gvk --profile native --device here.json)
  expect_same_files(a.gvk b.gvk)
  file(READ ${SCRATCH}/here.json description)
  string(REPLACE "\"shaderFloat16\": true" "\"shaderFloat16\": false" description "${description}")
  file(WRITE ${SCRATCH}/older.JSON "${description}")
  expect(1 "lacks shaderFloat16"
         compile digits.pt2 -o a.gvk --profile native --device older.JSON --activations fp16)
  file(WRITE ${SCRATCH}/other.json "{\"capabilities\": 3}")
  expect(1 "other.json does not describe a Vulkan device.*vulkaninfo"
         compile digits.pt2 -o a.gvk --profile native --device other.json)
  expect(2 "described in a .json file" devices -o here.txt)
  expect(2 "--activations fp16 needs --profile native" compile digits.pt2 -o a.gvk --activations fp16)
  expect(0 "a.gvk" compile digits.pt2 -o a.gvk --profile native --activations fp16)
  expect(0 "output_0" run a.gvk --input sample.npy)
endif()
