# Without NDEBUG, llvm_unreachable prints its message.
CXXFLAGS = -std=c++17 -fPIC -fno-rtti -I$(shell llvm-config-19 --includedir)

$(OUT)/costmodel.so: $(OUT)/plugin.o $(OUT)/cost.o
	$(CXX) -shared -o $@ $^

$(OUT)/cost.o: arithmetic.def memory.def latency.def

$(OUT)/%.o: %.cpp
	$(CXX) $(CXXFLAGS) -g1 -c -o $@ $<
