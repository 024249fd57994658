# Inputs, outputs and sizes by their names. It is a part of commands.cmake.
file(WRITE ${SCRATCH}/numbers.graft
     "%a = constant() {data=float32[2] [10,20]}\n%b = constant() {data=float32[2] [1,2]}\n"
     "%c = constant() {data=float64[2] [1,2]}\noutput left = %a\noutput right = %b\noutput wide = %c\n")
file(WRITE ${SCRATCH}/pair.graft
     "%a = constant() {data=float32[2] [10,20]}\n%b = constant() {data=float32[2] [1,2]}\n"
     "output right = %b\noutput left = %a\n")
file(WRITE ${SCRATCH}/minus.graft
     "%left = input : float32[2]\n%right = input : float32[2]\n%y = sub(%left, %right)\noutput gap = %y\n")
expect(0 "^output_0: float32\\[2\\] 10 20 \\(left\\)\n" run numbers.graft --output-dir numbers)
expect(0 "" run pair.graft --output-dir pair)
set(tens numbers/output_0.npy)
set(ones numbers/output_1.npy)

set(gap "^output_0: float32\\[2\\] 9 18 \\(gap\\)\n$")
expect(0 "${gap}" run minus.graft --input ${tens} --input ${ones})
expect(0 "${gap}" run minus.graft --input right=${ones} --input left=${tens})
expect(0 "${gap}" run minus.graft --input ${ones} --input left=${tens})
expect(0 "${gap}" run minus.graft --input pair/outputs.npz)
expect(0 "verified\n$" compile minus.graft -o c.graft --verify --input pair/outputs.npz)
file(COPY_FILE ${SCRATCH}/${tens} ${SCRATCH}/right=10.npy) # A file that exists keeps its position.
expect(0 "${gap}" run minus.graft --input right=10.npy --input ${ones})

expect(1 "no input 'lft'; its inputs are left: float32\\[2\\], right" run minus.graft --input lft=${tens})
expect(1 "but got 1; give left with --input NAME=FILE.npy" run minus.graft --input right=${ones})
expect(1 "left is given twice" run minus.graft --input pair/outputs.npz --input left=${tens})
expect(1 "no input is left for it" run minus.graft --input pair/outputs.npz --input ${tens})
expect(1 "outputs.npz, array wide: the model has no input" run minus.graft --input numbers/outputs.npz)
expect(2 "so write --input pair/outputs.npz" run minus.graft --input left=pair/outputs.npz)
expect(1 "output_2.npy: it is float64.* input right; .*astype\\(\"float32\"\\)"
       run minus.graft --input ${tens} --input numbers/output_2.npy)
if(WITH_VULKAN)
  expect(0 "" compile minus.graft -o minus.gvk)
  expect(0 "${gap}" run minus.gvk --input right=${ones} --input left=${tens})
endif()

# The guard of this archive is that s77 is even.
set(archives ${CMAKE_CURRENT_LIST_DIR}/../archives)
file(COPY_FILE ${archives}/refuse_input_breaks_guard/model.pt2 ${SCRATCH}/even.pt2)
expect(0 "float32\\[rows,3\\].*size +rows.*guard +rows % 2 == 0" inspect even.pt2 --size-name s77=rows)
expect(0 "verified\n$" compile even.pt2 -o even.graft --size-name s77=rows --verify)
expect(0 "guard +rows % 2" inspect even.graft)
expect(1 "no dynamic size s7 to call rows" compile even.pt2 -o c.graft --size-name s7=rows)
expect(1 "no dynamic size s7 to call rows" inspect even.pt2 --size-name s7=rows)
expect(1 "cannot be called 'min'" compile even.pt2 -o c.graft --size-name s77=min)
expect(1 "cannot be called '2d'" compile even.pt2 -o c.graft --size-name s77=2d)
expect(2 "takes s77=batch" compile even.pt2 -o c.graft --size-name rows)
expect(2 "is for a .pt2" compile even.graft -o c.graft --size-name rows=n)
expect(1 "two sizes would be called n" compile ${archives}/dynamic_image_size_torch_2_6/model.pt2
       -o c.graft --size-name s0=n --size-name s1=n)
