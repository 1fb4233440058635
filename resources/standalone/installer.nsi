; Foldwise-Setup.exe. build.py passes VERSION, FOLDER (the built program), OUTPUT and ICON,
; and REMOVALS, a list of the instructions that delete just the files that were installed.
!if /FileExists "${NSISDIR}\Stubs\lzma_solid-amd64-unicode"
  Target amd64-unicode ; A 64-bit Wine runs no other. NSIS for Windows comes without it.
!else
  Unicode true
!endif
ManifestDPIAware true
SetCompressor /SOLID lzma
RequestExecutionLevel user
Name "Foldwise"
OutFile "${OUTPUT}"
BrandingText "Foldwise ${VERSION}"

!include MUI2.nsh
!include LogicLib.nsh

!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Foldwise"
InstallDir "$LOCALAPPDATA\Programs\Foldwise"
InstallDirRegKey HKCU "${LISTING}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "Foldwise"
VIAddVersionKey "FileDescription" "Foldwise setup"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "The authors of Foldwise"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs Foldwise ${VERSION} for you alone, and needs no administrator.$\r$\n$\r$\nAn earlier version is replaced. Your projects, models and settings are kept."
!define MUI_FINISHPAGE_RUN "$INSTDIR\foldwise.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; Windows lets nobody write to a program that is running.
!macro RequireClosed PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL "Foldwise is open. Save your work, close it, and press Retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro Associate SUFFIX KIND TITLE
  WriteRegStr HKCU "Software\Classes\${SUFFIX}" "" "${KIND}"
  WriteRegStr HKCU "Software\Classes\${KIND}" "" "${TITLE}"
  WriteRegStr HKCU "Software\Classes\${KIND}\DefaultIcon" "" "$INSTDIR\foldwise.exe,0"
  WriteRegStr HKCU "Software\Classes\${KIND}\shell\open\command" "" '"$INSTDIR\foldwise.exe" "%1"'
!macroend

!macro Dissociate SUFFIX KIND
  ReadRegStr $0 HKCU "Software\Classes\${SUFFIX}" ""
  ${If} $0 == "${KIND}"
    DeleteRegKey HKCU "Software\Classes\${SUFFIX}"
  ${EndIf}
  DeleteRegKey HKCU "Software\Classes\${KIND}"
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RequireClosed "foldwise.exe"
  !insertmacro RequireClosed "foldwise-cli.exe"
  ; Only the earlier version knows which files it brought. Left behind, they could be imported.
  ${If} ${FileExists} "$INSTDIR\uninstall.exe"
    ExecWait '"$INSTDIR\uninstall.exe" /S _?=$INSTDIR'
  ${EndIf}

  SetOutPath "$INSTDIR"
  File /r "${FOLDER}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath "$DOCUMENTS" ; Where the shortcut starts.
  CreateShortcut "$SMPROGRAMS\Foldwise.lnk" "$INSTDIR\foldwise.exe"
  !insertmacro Associate ".foldwise" "Foldwise.Project" "Foldwise project"
  !insertmacro Associate ".foldwise-model" "Foldwise.Model" "Foldwise model"
  !insertmacro TellExplorer

  WriteRegStr HKCU "${LISTING}" "DisplayName" "Foldwise"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "$INSTDIR\foldwise.exe"
  WriteRegStr HKCU "${LISTING}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${LISTING}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${LISTING}" "EstimatedSize" $0
SectionEnd

Section "Uninstall"
  !insertmacro RequireClosed "foldwise.exe"
  !insertmacro RequireClosed "foldwise-cli.exe"
  !include /CHARSET=UTF8 "${REMOVALS}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR" ; Only if it is empty: a user may have saved work there.
  Delete "$SMPROGRAMS\Foldwise.lnk"
  !insertmacro Dissociate ".foldwise" "Foldwise.Project"
  !insertmacro Dissociate ".foldwise-model" "Foldwise.Model"
  !insertmacro TellExplorer
  DeleteRegKey HKCU "${LISTING}"
SectionEnd
