# Part of commands.cmake: the small model that --verify leaves when it finds a fault.
set(fault "^graftc: the rule drop-clamp \\(planted\\), on clamp")

function(expect_absent path)
  if(EXISTS ${SCRATCH}/${path})
    message(SEND_ERROR "${path} exists")
  endif()
endfunction()

# The command must leave two operators in `folder`, and print a command that has the same fault.
function(expect_reduced folder)
  execute_process(COMMAND ${PLANTED} ${ARGN} WORKING_DIRECTORY ${SCRATCH}
                  RESULT_VARIABLE status ERROR_VARIABLE report)
  if(NOT status EQUAL 1 OR NOT report MATCHES
     "${fault}.*\ngraftc: ${folder}/model.graft has the same fault with 2 operators\\.[^\n]*\n  ([^\n]*)\n$")
    message(SEND_ERROR "${ARGN} left no small model in ${folder}:\n${report}")
    return()
  endif()
  list(JOIN EMULATOR " " emulator)
  set(GRAFTC sh -c "${emulator} ${CMAKE_MATCH_1}")
  expect(1 "${fault}[^\n]*changes the results")
  expect_absent(${folder}/compiled.graft)
  expect_absent(${folder}/compiled.graft.fault)
endfunction()

# Nothing that exists is written over, be it an earlier result or a file of the user's.
file(WRITE ${SCRATCH}/b.graft.fault/model.graft "mine")
file(WRITE ${SCRATCH}/b.graft.fault-2 "mine")
expect_reduced(b.graft.fault-3 compile digits.pt2 -o b.graft --verify)
expect_same_files(b.graft.fault/model.graft b.graft.fault-2)
expect_same_files(a.graft b.graft)
expect(0 "verified\n$" compile b.graft.fault-3/model.graft -o c.graft --verify
       --input b.graft.fault-3/input_0.npy --input b.graft.fault-3/input_1.npy)

# The command is quoted for a shell, and keeps only the options that still apply.
expect_reduced("it's odd.graft.fault" compile digits.pt2 -o "it's odd.graft" --verify --skip cse)
expect_reduced(./-b.graft.fault compile digits.pt2 --output=-b.graft --verify --preserve 0.weight)
expect_reduced(ports.graft.fault compile digits.pt2 -o ports.graft --verify --channels-last-io)
expect_reduced(int8.graft.fault compile digits.pt2 -o int8.graft --verify --weights int8)

# The clamp matters only for the large values that reach it, which the cut has to keep. The model
# has a dynamic size, and writes in place.
file(WRITE ${SCRATCH}/ones.graft
     "%x = constant() {data=float32[1,1,2] [1,2]}\noutput %x\n")
expect(0 "" run ones.graft --output-dir ones)
file(WRITE ${SCRATCH}/large.graft [[
let n = 1..8
function forward {
  %x = input : float32[1,1,n]
  %hundred = constant() {data=float32[] 100}
  %one = constant() {data=float32[1,1,1] [1]}
  %held = variable(%x)
  %old = load(%held)
  %scaled = mul(%old, %hundred)
  store(%held, %scaled)
  %new = load(%held)
  %sum = add(%new, %x)
  %same = conv(%sum, %one) {stride=[1], pad_before=[0], pad_after=[0], dilation=[1], groups=1}
  %limited = clamp(%same) {low=-150, high=150}
  %y = neg(%limited)
  output %y
}
]])
expect_reduced(large-out.graft.fault
               compile large.graft -o large-out.graft --verify --input ones/output_0.npy)
expect(0 "^output_0: float32\\[1,1,2\\] 101 150 " run large-out.graft.fault/model.graft
       --input large-out.graft.fault/input_0.npy --input large-out.graft.fault/input_1.npy)
expect_reduced(by-name.graft.fault opt large.graft -o by-name.graft --verify
               --passes remove-mutation,planted --input ones/output_0.npy)

# Without a small model, the report still stands.
expect_of_planted(1 "${fault}.* is now %[0-9]+\n\n$"
                  compile digits.pt2 -o off.graft --verify --reduce-for 0)
expect_of_planted(1 "${fault}.*no smaller model was left: the time ran out"
                  compile digits.pt2 -o off.graft --verify --reduce-for 1e-9)
expect_of_planted(1 "${fault}.*no smaller model was left: cannot create absent/off.graft.fault"
                  compile digits.pt2 -o absent/off.graft --verify)
function(expect_of_planted_on_full_disk)
  set(GRAFTC ${PLANTED})
  expect_on_full_disk(${ARGN})
endfunction()
expect_of_planted_on_full_disk(1 "${fault}.*no smaller model was left: cannot write"
                               compile digits.pt2 -o off.graft --verify)
expect_absent(off.graft.fault)
expect(2 "takes --reduce-for only with --verify" compile digits.pt2 -o c.graft --reduce-for 1)
expect(2 "--reduce-for takes a number" compile digits.pt2 -o c.graft --verify --reduce-for soon)
