constexpr std::uint32_t kEthernet = 0xEDB88320;
